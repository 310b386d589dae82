//! Uniform rows labelled by a random decision tree.

use super::{Generator, LayoutParams, add_nominal, plain_schema};
use crate::data::{Kind, RowMut, Schema};
use crate::math::Rng;
use crate::math::vector::whole;
use crate::spec::Entry;
use crate::{Result, bail, params};

params! {
    pub struct RandomTreeParams {
        /// Number of nominal features.
        nominal: usize = "5", 0..=10_000;
        /// Categories of each.
        categories: usize = "5", 2..=1000;
        /// Number of numeric features, each on [0, 1].
        numeric: usize = "5", 0..=10_000;
        /// Number of classes.
        classes: usize = "2", 2..=1000;
        /// Depth at which every node is a leaf.
        depth: usize = "5", 1..=30;
        /// Depth from which a node may be a leaf.
        first_leaf_depth: usize = "3", 0..=30;
        /// Chance that such a node is one.
        leaf_chance: f64 = "0.15", 0..=1;
        ..layout: LayoutParams;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "random_tree",
        "Uniform rows labelled by a random decision tree (Domingos and Hulten 2000).",
        |params, seed| Ok(Box::new(RandomTree::new(params, seed)?) as Box<dyn Generator>),
    )
}

const MOST_NODES: usize = 1 << 20;

/// Rows that go down the tree side by side, since each step of one row waits for the step before.
const ABREAST: usize = 8;

/// A leaf is its own only child.
#[derive(Clone, Copy, Default)]
struct Node {
    /// Numbered with the nominal ones first.
    feature: u32,
    first_child: u32,
    /// The branch is the value times this, plus 1 if the value reaches the threshold.
    scale: f64,
    threshold: f64,
    class: u32,
}

struct RandomTree {
    params: RandomTreeParams,
    nodes: Vec<Node>,
    /// Rows drawn ahead: for each feature its values, and their classes.
    values: Vec<[f64; ABREAST]>,
    classes: [u32; ABREAST],
    taken: usize,
    rng: Rng,
}

impl RandomTree {
    fn new(params: RandomTreeParams, seed: u64) -> Result<Self> {
        let (mut rng, features) = (params.layout.rng(seed), params.nominal + params.numeric);
        if features == 0 {
            bail!(Usage, "`nominal` and `numeric` cannot both be 0");
        }
        let mut nodes = vec![Node::default()];
        // Each node to fill, with the features tested above it and the interval left open by each test.
        let mut open = vec![(0, Vec::<(usize, f64, f64)>::new())];
        while let Some((at, path)) = open.pop() {
            let used_up = |feature: usize| feature < params.nominal && path.iter().any(|step| step.0 == feature);
            let ends = path.len() >= params.depth || (params.numeric == 0 && path.len() == params.nominal);
            if ends || (path.len() >= params.first_leaf_depth && rng.chance(params.leaf_chance)) {
                nodes[at] = Node {
                    first_child: at as u32,
                    threshold: f64::INFINITY,
                    class: rng.below(params.classes) as u32,
                    ..Node::default()
                };
                continue;
            }
            let feature =
                std::iter::repeat_with(|| rng.below(features)).find(|&feature| !used_up(feature)).unwrap_or(0);
            let (_, low, high) = path.iter().rfind(|step| step.0 == feature).copied().unwrap_or((feature, 0.0, 1.0));
            let threshold = rng.between(low, high);
            let (scale, threshold, intervals) = match feature < params.nominal {
                true => (1.0, f64::INFINITY, vec![(low, high); params.categories]),
                false => (0.0, threshold, vec![(low, threshold), (threshold, high)]),
            };
            nodes[at] = Node { feature: feature as u32, scale, threshold, first_child: nodes.len() as u32, class: 0 };
            for (low, high) in intervals {
                open.push((nodes.len(), [&path[..], &[(feature, low, high)]].concat()));
                nodes.push(Node::default());
            }
            if nodes.len() > MOST_NODES {
                bail!(Usage, "the tree would have over {MOST_NODES} nodes; lower `depth` or `categories`");
            }
        }
        Ok(Self {
            params,
            nodes,
            values: vec![[0.0; ABREAST]; features],
            classes: [0; ABREAST],
            taken: ABREAST,
            rng: Rng::new(seed),
        })
    }

    #[inline(never)]
    fn draw_ahead(&mut self) {
        let (mut rng, (nominal, numeric)) = (self.rng.clone(), self.values.split_at_mut(self.params.nominal));
        for row in 0..ABREAST {
            nominal.iter_mut().for_each(|values| values[row] = f64::from(rng.below(self.params.categories) as i32));
            numeric.iter_mut().for_each(|values| values[row] = rng.unit());
        }
        let mut places = [0; ABREAST];
        for _ in 0..self.params.depth {
            for (row, place) in places.iter_mut().enumerate() {
                let node = &self.nodes[*place as usize];
                let value = self.values[node.feature as usize][row];
                *place = node.first_child + whole(value * node.scale) + u32::from(value >= node.threshold);
            }
        }
        self.classes.iter_mut().zip(places).for_each(|(class, place)| *class = self.nodes[place as usize].class);
        (self.taken, self.rng) = (0, rng);
    }
}

impl Generator for RandomTree {
    fn schema(&self) -> Schema {
        let mut schema = plain_schema(0, self.params.classes);
        for feature in 1..=self.params.nominal {
            add_nominal(
                &mut schema,
                &format!("kind{feature}"),
                (1..=self.params.categories).map(|code| format!("v{code}")),
            );
        }
        (1..=self.params.numeric).for_each(|feature| _ = schema.add(format!("x{feature}"), Kind::Numeric));
        schema
    }

    #[inline(always)]
    fn draw(&mut self, _: u64, row: RowMut<'_>) -> Result<u32> {
        if self.taken == ABREAST {
            self.draw_ahead();
        }
        let ((nominal, numeric), index) = (self.values.split_at(self.params.nominal), self.taken % ABREAST);
        row.nominal.iter_mut().zip(nominal).for_each(|(value, values)| *value = values[index]);
        row.numeric.iter_mut().zip(numeric).for_each(|(value, values)| *value = values[index]);
        self.taken += 1;
        Ok(self.classes[index])
    }
}
