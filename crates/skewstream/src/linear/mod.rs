//! Linear models, and the online scaling of inputs that they and the networks need.

mod logistic;
mod scaler;

pub(crate) use logistic::{Softmax, entry};
pub(crate) use scaler::{Inputs, Scaler};
