//! A minority that lives in ellipsoids (Brzezinski and others 2021), with the thesis's nine drifts.

mod geometry;

use geometry::{Cluster, TRIES, find_origin, find_targets, lay_out};

use super::timing::{Interval, Ramp};
use super::{Drift, Generator, LayoutParams, plain_schema};
use crate::data::{RowMut, Schema};
use crate::math::Rng;
use crate::spec::{Entry, choice};
use crate::{Result, bail, params};

choice! {
    pub enum Change {
        None = "none",
        AppearingMinority = "appearing_minority",
        DisappearingMinority = "disappearing_minority",
        MinorityShare = "minority_share",
        Movement = "movement",
        Jitter = "jitter",
        AppearingCluster = "appearing_cluster",
        Splitting = "splitting",
        ShapeShift = "shape_shift",
        Borderline = "borderline",
    }
}

choice! {
    pub enum Speed {
        Sudden = "sudden",
        Incremental = "incremental",
        Periodic = "periodic",
    }
}

choice! {
    pub enum Law {
        Normal = "normal",
        Uniform = "uniform",
    }
}

params! {
    pub struct ClusterParams {
        /// What changes.
        drift: Change = "none";
        /// At once, evenly over the width, or out and back again within the width.
        speed: Speed = "sudden";
        /// Share of class 1.
        minority: f64 = "0.1", 0..=1;
        /// Number of features.
        features: usize = "2", 1..=1000;
        /// Number of clusters.
        clusters: usize = "2", 1..=100;
        /// Weight of minority points inside a cluster, where the majority never falls.
        safe: f64 = "0.5", 0..=1e6;
        /// Weight of minority points in a cluster's shell, which the majority shares.
        borderline: f64 = "0.5", 0..=1e6;
        /// Weight of minority points in groups of three, far from the clusters.
        rare: f64 = "0", 0..=1e6;
        /// Weight of single minority points far from the clusters.
        outlier: f64 = "0", 0..=1e6;
        /// How safe points are spread; normal has three standard deviations per radius.
        distribution: Law = "normal";
        ..interval: Interval;
        ..layout: LayoutParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "clusters",
        "Class 1 lives in ellipsoids, and class 0 fills the cube from -1 to 1 around them. Clusters shrink as far as \
         needed to fit without touching.",
        |params, seed| Ok(Box::new(Clusters::new(params, seed)?) as Box<dyn Generator>),
    )
}

struct Clusters {
    params: ClusterParams,
    base: Vec<Cluster>,
    /// Where the clusters move to, or split from.
    other_places: Vec<Vec<f64>>,
    now: Vec<Cluster>,
    progress: f64,
    /// How much of the minority exists, from 0 to 1.
    presence: f64,
    /// The last point of a rare group, and how many more it gets.
    rare_group: (Vec<f64>, usize),
    jittered_until: u64,
    layout_rng: Rng,
    rng: Rng,
}

impl Clusters {
    fn new(params: ClusterParams, seed: u64) -> Result<Self> {
        if params.safe + params.borderline + params.rare + params.outlier == 0.0 {
            bail!(Usage, "one of `safe`, `borderline`, `rare` and `outlier` must be above 0");
        }
        let (mut rng, radius) =
            (params.layout.rng(seed), libm::pow(0.25 / params.clusters as f64, 1.0 / params.features as f64));
        let found = (0..100u8).find_map(|failures| {
            let shrunk = radius * libm::pow(0.95, f64::from(failures.saturating_sub(10)));
            let base = lay_out(params.clusters, params.features, shrunk, &mut rng)?;
            let other_places = match params.drift {
                Change::Movement => find_targets(&base, &mut rng)?,
                Change::Splitting => find_origin(&base, &mut rng)?,
                _ => Vec::new(),
            };
            Some((base, other_places))
        });
        let Some((base, other_places)) = found else {
            bail!(Usage, "{} clusters do not fit in {} features; ask for fewer", params.clusters, params.features);
        };
        let (now, jittered_until, rare_group) = (base.clone(), params.interval.drift().start, (Vec::new(), 0));
        Ok(Self {
            params,
            base,
            other_places,
            now,
            progress: f64::NAN,
            presence: 1.0,
            rare_group,
            jittered_until,
            layout_rng: rng,
            rng: Rng::new(seed),
        })
    }

    #[inline(always)]
    fn move_to(&mut self, time: u64) {
        let interval = &self.params.interval;
        let progress = match self.params.speed {
            Speed::Sudden => f64::from(u8::from(time >= interval.position)),
            Speed::Incremental => Ramp::Linear.share_at(interval.offset(time)),
            Speed::Periodic => (1.0 - 2.0 * interval.offset(time).abs()).max(0.0),
        };
        if progress != self.progress {
            self.progress = progress;
            if self.params.drift == Change::Jitter { self.jitter(time) } else { self.reshape(progress) }
        }
    }

    fn reshape(&mut self, p: f64) {
        let drift = self.params.drift;
        self.presence = match drift {
            Change::AppearingMinority | Change::MinorityShare => p,
            Change::DisappearingMinority => 1.0 - p,
            _ => 1.0,
        };
        for (index, (now, base)) in self.now.iter_mut().zip(&self.base).enumerate() {
            let size = match drift {
                Change::AppearingMinority | Change::DisappearingMinority => self.presence,
                Change::AppearingCluster if index > 0 => p,
                _ => 1.0,
            };
            let inwards = if drift == Change::Borderline { p * base.shell / 2.0 } else { 0.0 };
            now.shell = base.shell * size + inwards;
            now.weight = if drift == Change::AppearingCluster { size } else { base.weight };
            for (axis, (radius, base)) in now.radii.iter_mut().zip(&base.radii).enumerate() {
                let stretch = if drift == Change::ShapeShift { [0.5 + p, 1.5 - p][axis % 2] } else { 1.0 };
                *radius = base * size * stretch - inwards;
            }
            let away = if drift == Change::Splitting { 1.0 - p } else { p };
            for ((centre, base), other) in
                now.centre.iter_mut().zip(&base.centre).zip(self.other_places.get(index).into_iter().flatten())
            {
                *centre = base + away * (other - base);
            }
        }
    }

    /// A random walk within the drift's interval; if sudden, one jump with the whole walk's variance.
    fn jitter(&mut self, time: u64) {
        let (interval, width) = (self.params.interval.drift(), self.params.interval.width.max(1) as f64);
        let (steps, stride) = match self.params.speed {
            Speed::Sudden => (self.progress as u64, width.sqrt()),
            _ => (time.min(interval.end).saturating_sub(self.jittered_until), 1.0),
        };
        self.jittered_until += steps;
        for _ in 0..steps {
            for centre in self.now.iter_mut().flat_map(|cluster| &mut cluster.centre) {
                let moved = *centre + self.layout_rng.between(-0.5, 0.5) * stride * 100.0 / (1.0 + width);
                // Reflected at the faces of the cube.
                *centre = ((moved - 1.0).rem_euclid(4.0) - 2.0).abs() - 1.0;
            }
        }
    }

    /// A uniform point of the cube outside every cluster and so many of its shells.
    #[inline(always)]
    fn draw_outside(&mut self, point: &mut [f64], shells: f64) -> Result<()> {
        for _ in 0..100 * TRIES {
            point.iter_mut().for_each(|x| *x = self.rng.between(-1.0, 1.0));
            if !self.now.iter().fold(false, |inside, cluster| inside | cluster.contains(point, shells * cluster.shell))
            {
                return Ok(());
            }
        }
        bail!(
            Usage,
            "clusters: the clusters leave no room around them; use more features, or no rare points and outliers"
        )
    }

    fn draw_minority(&mut self, point: &mut [f64]) -> Result<()> {
        let ClusterParams { safe, borderline, rare, outlier, drift, distribution, .. } = self.params;
        let fading =
            if matches!(drift, Change::AppearingMinority | Change::DisappearingMinority) { self.presence } else { 1.0 };
        let cluster = &self.now[self.rng.weighted(self.now.iter().map(|cluster| cluster.weight))];
        match self.rng.weighted([safe, fading * borderline, fading * rare, fading * outlier].into_iter()) {
            0 if distribution == Law::Normal => cluster.draw_normal(point, 3.0, &mut self.rng),
            0 => cluster.draw_uniform(point, 0.0, &mut self.rng),
            1 => cluster.draw_borderline(point, &mut self.rng),
            2 if self.rare_group.1 > 0 => {
                self.rare_group.0.iter_mut().for_each(|x| *x += self.rng.between(0.0, 0.02));
                self.rare_group.1 -= 1;
                point.copy_from_slice(&self.rare_group.0);
            }
            2 => {
                self.draw_outside(point, 2.0)?;
                self.rare_group = (point.to_vec(), 2);
            }
            _ => self.draw_outside(point, 2.0)?,
        }
        Ok(())
    }
}

impl Generator for Clusters {
    fn schema(&self) -> Schema {
        plain_schema(self.params.features, 2)
    }

    #[inline(always)]
    fn draw(&mut self, time: u64, row: RowMut<'_>) -> Result<u32> {
        self.move_to(time);
        if self.rng.chance(self.params.minority * self.presence) {
            self.draw_minority(row.numeric).map(|()| 1)
        } else {
            self.draw_outside(row.numeric, 0.0).map(|()| 0)
        }
    }

    fn drifts(&self) -> Vec<Drift> {
        let ClusterParams { drift, speed, ref interval, .. } = self.params;
        let width = if speed == Speed::Sudden { 0 } else { interval.width };
        Vec::from_iter((drift != Change::None).then(|| Interval { width, ..*interval }.drift()))
    }

    fn minority(&self) -> Option<u32> {
        Some(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Block;
    use crate::spec::{Params, Recipe};

    fn clusters(args: &str) -> Clusters {
        let recipe: Recipe<dyn Generator> = format!("clusters({args})").parse().unwrap();
        Clusters::new(ClusterParams::read(recipe.full()).unwrap(), 5).unwrap()
    }

    /// For each class, the shares of points in a cluster, in a shell, and beyond two shells.
    fn zones(stream: &mut Clusters, time: u64) -> [[f64; 3]; 2] {
        let (mut block, mut counts) = (Block::new(stream.schema().width()), [[0.0; 4]; 2]);
        for index in 0..6000 {
            let class = &mut counts[stream.draw(time, block.push(0, 1.0)).unwrap() as usize];
            let point = block.rows().features.row(index).numeric();
            let within = |shells: f64| stream.now.iter().any(|cluster| cluster.contains(point, shells * cluster.shell));
            for (count, hit) in class.iter_mut().zip([within(0.0), within(1.0) && !within(0.0), !within(2.0), true]) {
                *count += f64::from(u8::from(hit));
            }
        }
        counts.map(|[safe, shell, far, all]| [safe / all, shell / all, far / all])
    }

    #[test]
    fn points_fall_in_their_zones_in_any_dimension() {
        for features in [1, 2, 5, 40] {
            for law in ["normal", "uniform"] {
                let args =
                    format!("features={features}, distribution={law}, minority=0.5, safe=5, borderline=3, outlier=2");
                let [majority, minority] = zones(&mut clusters(&args), 0);
                assert_eq!(majority[0], 0.0);
                assert!(
                    minority.iter().zip([0.5, 0.3, 0.2]).all(|(got, share)| (got - share).abs() < 0.04),
                    "{args}: {minority:?}"
                );
            }
        }
    }

    #[test]
    fn points_follow_the_clusters_through_every_drift() {
        for drift in ["movement", "jitter", "appearing_cluster", "splitting", "shape_shift", "borderline"] {
            let mut stream = clusters(&format!("drift={drift}, speed=incremental, minority=0.5"));
            let mut shapes = Vec::new();
            for time in [0, 44_000, 50_000, 56_000, 90_000] {
                let [majority, minority] = zones(&mut stream, time);
                assert!(
                    majority[0] == 0.0 && minority[0] > 0.45 && minority[0] + minority[1] > 0.9999,
                    "{drift} at {time}"
                );
                shapes.push(
                    stream
                        .now
                        .iter()
                        .map(|cluster| (cluster.centre.clone(), cluster.radii.clone()))
                        .collect::<Vec<_>>(),
                );
            }
            assert_eq!(
                [1, 2, 3, 4].map(|step| shapes[step] == shapes[step - 1]),
                [true, false, false, true],
                "{drift}"
            );
        }
    }

    #[test]
    fn the_borderline_drift_keeps_the_outer_edge() {
        let mut stream = clusters("drift=borderline");
        stream.move_to(60_000);
        let (now, base) = (&stream.now[0], &stream.base[0]);
        assert!(
            (now.shell - 1.5 * base.shell).abs() < 1e-12
                && (now.radii[0] + now.shell - base.radii[0] - base.shell).abs() < 1e-12
        );
    }
}
