//! Any text is refused, or is a spec that prints as text with the same meaning.
#![no_main]

use skewstream::Learner;
use skewstream::generate::Generator;
use skewstream::spec::{Recipe, Spec};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(spec) = text.parse::<Spec>() else { return };
    assert_eq!(spec.to_string().parse::<Spec>().unwrap(), spec);
    if let Ok(recipe) = Recipe::<dyn Learner>::new(&spec) {
        assert_eq!(recipe.to_string().parse::<Recipe<dyn Learner>>().unwrap().full(), recipe.full());
    }
    _ = Recipe::<dyn Generator>::new(&spec);
});
