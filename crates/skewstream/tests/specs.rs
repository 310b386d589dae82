//! The grammar of specs, and their check against the registry.

use skewstream::spec::{Recipe, Spec, entries};
use skewstream::{Learner, Model, limits};

fn recipe(text: &str) -> skewstream::Result<Recipe<dyn Learner>> {
    text.parse()
}

#[test]
fn spellings_of_one_learner_are_equal() {
    let full = |text| recipe(text).unwrap().full().clone();
    assert_eq!(full("oob"), full(" oob ( base = hat(confidence=0.0000001), size = 1e1 ) "));
    assert_ne!(full("oob"), full("oob(base=hat(confidence=1e-6))"));
}

#[test]
fn every_entry_has_its_own_name_and_prints_as_it_parses() {
    let all = entries();
    for (position, entry) in all.iter().enumerate() {
        assert!(all[..position].iter().all(|other| other.name != entry.name), "{}", entry.name);
        if let Ok(learner) = recipe(&entry.name) {
            assert_eq!(&learner.full().to_string().parse::<Spec>().unwrap(), learner.full());
        }
    }
}

#[test]
fn a_fault_is_named() {
    let deep = "oza_bag(base=".repeat(limits::SPEC_DEPTH + 1) + "hat" + &")".repeat(limits::SPEC_DEPTH + 1);
    for (text, cause) in [
        ("obb", "`oob`"),
        ("oob(sise=3)", "`size`"),
        ("oob(size=0)", "from 1"),
        ("oob(size=2.5)", "whole number"),
        ("oob(size=2, size=3)", "twice"),
        ("oob(size=3", "`)`"),
        ("oob(base=sine1)", "unknown learner"),
        (&deep, "32"),
        ("oob(size=1000, base=oob(size=1000))", "10000"),
    ] {
        let message = recipe(text).and_then(|recipe| Model::new(&recipe, 1)).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
