//! The native half of the Python package. `python/skewstream` gives it its public shape.

mod catalog;
mod detector;
mod errors;
mod foreign;
mod learner;
mod pass;
mod rows;
mod runs;
mod tables;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: skewstream::cost::CountingAllocator = skewstream::cost::CountingAllocator;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::catalog::{Rows, declarations, full_spec, short_spec};
    #[pymodule_export]
    use crate::detector::Detector;
    #[pymodule_export]
    use crate::foreign::register_foreign;
    #[pymodule_export]
    use crate::learner::Learner;
    #[pymodule_export]
    use crate::runs::{Results, compare, main, run_group, study};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
