//! Ellipsoids: placing them apart, and drawing points in and around them.

use crate::math::Rng;

/// Tries at one position or point before another way is taken.
pub(super) const TRIES: usize = 1000;

/// An axis-aligned ellipsoid with a shell around it.
#[derive(Clone)]
pub(super) struct Cluster {
    pub centre: Vec<f64>,
    pub radii: Vec<f64>,
    pub shell: f64,
    pub weight: f64,
}

impl Cluster {
    /// Whether a point lies within the radii lengthened by `margin`.
    #[inline(always)]
    pub fn contains(&self, point: &[f64], margin: f64) -> bool {
        let axes = point.iter().zip(&self.centre).zip(&self.radii);
        axes.map(|((x, centre), radius)| ((x - centre) / (radius + margin)).powi(2)).sum::<f64>() < 1.0
    }

    /// Whether the shells would touch along the line between the centres, with this one's centre at `place`.
    fn collides(&self, place: &[f64], other: &Self, other_place: &[f64]) -> bool {
        let gaps = || place.iter().zip(other_place).map(|(a, b)| a - b);
        let distance = gaps().map(|gap| gap * gap).sum::<f64>().sqrt();
        let reach = |radii: &[f64]| {
            distance / gaps().zip(radii).map(|(gap, radius)| (gap / radius).powi(2)).sum::<f64>().sqrt()
        };
        distance == 0.0 || reach(&self.radii) + reach(&other.radii) + self.shell + other.shell > distance
    }

    /// Moves a point of the unit ball to the same place within the radii lengthened by `margin`.
    fn place(&self, point: &mut [f64], margin: f64) {
        point
            .iter_mut()
            .zip(&self.centre)
            .zip(&self.radii)
            .for_each(|((x, centre), radius)| *x = centre + *x * (radius + margin));
    }

    pub fn draw_uniform(&self, point: &mut [f64], margin: f64, rng: &mut Rng) {
        if point.len() <= 3 {
            while {
                point.iter_mut().for_each(|x| *x = rng.between(-1.0, 1.0));
                length(point) >= 1.0
            } {}
        } else {
            let radius = libm::pow(rng.unit(), 1.0 / point.len() as f64);
            draw_on_sphere(point, radius, rng);
        }
        self.place(point, margin);
    }

    /// A normal point with `deviations` standard deviations per radius, given that it falls inside.
    pub fn draw_normal(&self, point: &mut [f64], deviations: f64, rng: &mut Rng) {
        let (square, spare_dimensions) = (deviations * deviations, point.len() as f64 - deviations * deviations);
        if spare_dimensions < 1.0 {
            while {
                fill_normal(point, rng);
                length(point) >= deviations
            } {}
            point.iter_mut().for_each(|x| *x /= deviations);
        } else {
            // In many dimensions nearly every normal point falls outside, so the radius is drawn by itself.
            let radius = loop {
                let radius = libm::pow(rng.unit(), 1.0 / spare_dimensions);
                if rng.chance(libm::pow(radius, square) * libm::exp(square * (1.0 - radius * radius) / 2.0)) {
                    break radius;
                }
            };
            draw_on_sphere(point, radius, rng);
        }
        self.place(point, 0.0);
    }

    /// A uniform point of the shell; of its middle surface, if the shell is too thin to hit.
    pub fn draw_borderline(&self, point: &mut [f64], rng: &mut Rng) {
        for _ in 0..TRIES {
            self.draw_uniform(point, self.shell, rng);
            if !self.contains(point, 0.0) {
                return;
            }
        }
        draw_on_sphere(point, 1.0, rng);
        self.place(point, self.shell / 2.0);
    }
}

fn length(point: &[f64]) -> f64 {
    point.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn fill_normal(point: &mut [f64], rng: &mut Rng) {
    point.chunks_mut(2).for_each(|pair| pair.copy_from_slice(&rng.normal_pair()[..pair.len()]));
}

fn draw_on_sphere(point: &mut [f64], radius: f64, rng: &mut Rng) {
    fill_normal(point, rng);
    let scale = radius / length(point).max(f64::MIN_POSITIVE);
    point.iter_mut().for_each(|x| *x *= scale);
}

/// A point with each coordinate within its reach of 0 that `is_free` accepts.
fn find_place(reaches: &[f64], rng: &mut Rng, is_free: impl Fn(&[f64]) -> bool) -> Option<Vec<f64>> {
    (0..TRIES)
        .map(|_| reaches.iter().map(|reach| reach * rng.between(-1.0, 1.0)).collect::<Vec<_>>())
        .find(|place| is_free(place))
}

/// Clusters with radii up to `radius` that do not collide.
pub(super) fn lay_out(count: usize, features: usize, radius: f64, rng: &mut Rng) -> Option<Vec<Cluster>> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for _ in 0..count {
        let radii: Vec<f64> = (0..features).map(|_| rng.between(radius / 2.0, radius)).collect();
        let weight: f64 = radii.iter().sum();
        let mut cluster =
            Cluster { centre: Vec::new(), shell: rng.between(0.3, 0.6) * weight / features as f64, radii, weight };
        let is_free = |place: &[f64]| !clusters.iter().any(|other| cluster.collides(place, other, &other.centre));
        cluster.centre = find_place(&vec![0.5; features], rng, is_free)?;
        clusters.push(cluster);
    }
    Some(clusters)
}

/// For each cluster, a place inside the cube that is clear of all starting places and of the other targets.
pub(super) fn find_targets(clusters: &[Cluster], rng: &mut Rng) -> Option<Vec<Vec<f64>>> {
    let mut targets: Vec<Vec<f64>> = Vec::new();
    for cluster in clusters {
        let reaches: Vec<f64> = cluster.radii.iter().map(|radius| (1.0 - radius - cluster.shell).max(0.0)).collect();
        let taken = || clusters.iter().map(|other| (other, &other.centre)).chain(clusters.iter().zip(&targets));
        targets
            .push(find_place(&reaches, rng, |place| !taken().any(|(other, at)| cluster.collides(place, other, at)))?);
    }
    Some(targets)
}

/// For every cluster, one common place that is clear of its own.
pub(super) fn find_origin(clusters: &[Cluster], rng: &mut Rng) -> Option<Vec<Vec<f64>>> {
    let is_free = |place: &[f64]| !clusters.iter().any(|cluster| cluster.collides(place, cluster, &cluster.centre));
    Some(vec![find_place(&vec![0.5; clusters[0].centre.len()], rng, is_free)?; clusters.len()])
}
