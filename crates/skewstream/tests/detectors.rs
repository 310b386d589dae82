//! Detectors on series whose change is plain to see.

use skewstream::drift::{DetectionScore, Detector, Observation, Signal};
use skewstream::generate::Drift;
use skewstream::math::Rng;
use skewstream::spec::Recipe;

fn positions(spec: &str, wanted: fn(Signal) -> bool, series: impl Iterator<Item = Observation>) -> Vec<usize> {
    let mut detector = spec.parse::<Recipe<dyn Detector>>().unwrap().build(1).unwrap();
    series.enumerate().filter(|(_, input)| wanted(detector.update(*input).unwrap())).map(|(at, _)| at).collect()
}

fn step(first: f64, second: f64) -> impl Iterator<Item = Observation> {
    (0..2000).map(move |at| Observation::Value(if at < 1000 { first } else { second }))
}

fn is_alarm(signal: Signal) -> bool {
    signal == Signal::Drift
}

#[test]
fn a_step_up_gives_one_alarm_soon_after() {
    for spec in ["adwin", "ddm", "page_hinkley", "cusum"] {
        assert!(matches!(positions(spec, is_alarm, step(0.0, 1.0))[..], [1000..1100]), "{spec}");
    }
}

#[test]
fn a_step_down_is_an_alarm_only_where_asked() {
    for name in ["adwin", "page_hinkley", "cusum"] {
        assert!(positions(name, is_alarm, step(1.0, 0.0)).is_empty(), "{name}");
        let alarms = positions(&format!("{name}(direction=both)"), is_alarm, step(1.0, 0.0));
        assert!(matches!(alarms[..], [1000..1100]), "{name}");
    }
}

#[test]
fn a_constant_series_is_quiet() {
    let two_sided = ["adwin", "page_hinkley", "cusum"].map(|name| format!("{name}(direction=both)"));
    for spec in two_sided.iter().map(String::as_str).chain(["ddm", "ddm_oci", "lfr"]) {
        for prediction in [0, 1] {
            let series = std::iter::repeat_n(Observation::Outcome { label: 0, prediction }, 1000);
            assert!(positions(spec, |signal| signal != Signal::Stable, series).is_empty(), "{spec}");
        }
    }
}

#[test]
fn a_fall_in_the_minoritys_recall_is_seen_though_accuracy_holds() {
    for spec in ["lfr", "ddm_oci"] {
        let mut rng = Rng::new(1);
        let series = (0..20_000).map(|at| {
            let label = rng.chance(0.05);
            let wrong = rng.chance([[0.1, 0.1], [0.0632, 0.8]][usize::from(at >= 10_000)][usize::from(label)]);
            Observation::Outcome { label: label.into(), prediction: (label != wrong).into() }
        });
        assert!(positions(spec, is_alarm, series).iter().any(|at| (10_000..12_000).contains(at)), "{spec}");
    }
}

#[test]
fn alarms_are_scored_against_the_known_drift() {
    let score = DetectionScore::new(&[110, 400, 500], &[Drift { start: 100, end: 100 }], 50);
    assert_eq!((score.hits, score.misses, score.false_alarms), (1, 0, 2));
    assert_eq!((score.mean_delay, score.precision), (Some(10.0), Some(1.0 / 3.0)));
}
