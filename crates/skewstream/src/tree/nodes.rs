//! A tree's shape, as flat arrays in which siblings are neighbours. Nothing here recurses.

use std::hint::select_unpredictable;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::adapt::Watch;
use super::leaf::Leaf;
use crate::data::{Features, Kind};
use crate::learner::rebuild_on_load;
use crate::math::vector::{LANES, flat, whole};

/// Rows routed together. Taking them down level by level leaves the CPU no branch to mispredict.
pub(super) const BATCH: usize = 64;
pub(super) const NO_PARENT: u32 = u32::MAX;

/// What a split asks of a row. Features are numbered within their kind.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// The first branch if a number is at most the threshold, else the second.
    AtMost {
        /// The numeric feature.
        feature: usize,
        /// The highest value of the first branch.
        threshold: f64,
    },
    /// The first branch if a category is this one, else the second.
    Is {
        /// The nominal feature.
        feature: usize,
        /// The category.
        code: u32,
    },
    /// A branch for each category.
    Multiway {
        /// The nominal feature.
        feature: usize,
    },
}

impl Test {
    /// The feature tested: its kind and its index within that kind.
    pub fn feature(self) -> (Kind, usize) {
        match self {
            Self::AtMost { feature, .. } => (Kind::Numeric, feature),
            Self::Is { feature, .. } | Self::Multiway { feature } => (Kind::Nominal, feature),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Node {
    /// At a split, this keeps the class weights that it had as a leaf.
    pub leaf: Leaf,
    pub parent: u32,
    pub test: Option<Test>,
    pub children: Range<u32>,
    /// In an adaptive tree, every split has one.
    pub watch: Option<Box<Watch>>,
}

/// A node's test in a form that needs no branching.
#[derive(Clone, Copy, Default)]
struct Route {
    /// A two-way test takes its first branch for values from `low` to `high`.
    low: f64,
    high: f64,
    feature: u32,
    first_child: u32,
    children: u32,
    nominal: bool,
    multiway: bool,
}

impl Route {
    fn of(node: &Node) -> Self {
        let Some(test) = node.test else { return Self::default() };
        let (low, high) = match test {
            Test::AtMost { threshold, .. } => (f64::NEG_INFINITY, threshold),
            Test::Is { code, .. } => (f64::from(code), f64::from(code)),
            Test::Multiway { .. } => (0.0, 0.0),
        };
        let (kind, feature) = test.feature();
        Self {
            low,
            high,
            feature: feature as u32,
            first_child: node.children.start,
            children: node.children.len() as u32,
            nominal: kind == Kind::Nominal,
            multiway: matches!(test, Test::Multiway { .. }),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct Nodes {
    /// The root comes first. Nodes cut off stay as empty places until there are many.
    pub all: Vec<Node>,
    cut_off: usize,
    #[serde(skip)]
    routes: Vec<Route>,
}
rebuild_on_load!(Nodes);

impl Nodes {
    pub const BYTES_EACH: usize = size_of::<Node>() + size_of::<Route>();

    pub fn new() -> Self {
        Self { all: vec![Node { parent: NO_PARENT, ..Node::default() }], cut_off: 0, routes: vec![Route::default()] }
    }

    fn rebuild(&mut self) {
        self.routes = self.all.iter().map(Route::of).collect();
    }

    /// The number of nodes in the tree.
    pub fn len(&self) -> usize {
        self.all.len() - self.cut_off
    }

    /// The nodes below `top`, and itself, parents before children.
    pub fn subtree(&self, top: u32) -> Vec<u32> {
        let mut found = vec![top];
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(self.all[node as usize].children.clone());
            next += 1;
        }
        found
    }

    /// Finds where each of up to [`BATCH`] rows ends: at a leaf, or at a split that has no branch for it.
    #[inline(always)]
    pub fn route(&self, rows: Features<'_>, ends: &mut [u32; BATCH]) {
        ends.fill(0);
        let values = flat(rows.lanes);
        let (stride, nominal_start) = (rows.width().stride() * LANES, rows.width().slot(Kind::Nominal, 0));
        // A bit for each row that stands at a split.
        let mut moving =
            if self.routes[0].children > 0 { u64::MAX.unbounded_shr((BATCH - rows.len()) as u32) } else { 0 };
        while moving != 0 {
            let mut level = std::mem::take(&mut moving);
            while level != 0 {
                let row = level.trailing_zeros() as usize % BATCH;
                level &= level - 1;
                let route = &self.routes[ends[row] as usize];
                let slot = route.feature as usize + select_unpredictable(route.nominal, nominal_start, 0);
                let value = values[row * stride + slot];
                let branch =
                    if route.multiway { whole(value) } else { u32::from((value < route.low) | (value > route.high)) };
                if value.is_nan() | (branch >= route.children) {
                    continue;
                }
                ends[row] = route.first_child + branch;
                moving |= u64::from(self.routes[ends[row] as usize].children > 0) << row;
            }
        }
    }

    /// Turns a leaf into a split whose branches inherit the given class weights.
    pub fn split(&mut self, at: u32, test: Test, branches: Vec<Vec<f64>>, watch: Option<Box<Watch>>) {
        let first = self.all.len() as u32;
        self.all.extend(branches.into_iter().map(|weights| Node {
            leaf: Leaf::inheriting(weights),
            parent: at,
            ..Node::default()
        }));
        let end = self.all.len() as u32;
        let node = &mut self.all[at as usize];
        node.leaf.start_over();
        (node.test, node.children, node.watch) = (Some(test), first..end, watch);
        self.refresh(at, first);
    }

    /// Gives a multiway split empty leaves up to the branch for `code`, and returns that one.
    pub fn add_branches(&mut self, at: u32, code: u32) -> u32 {
        let (old, first) = (self.all[at as usize].children.clone(), self.all.len() as u32);
        self.cut_off += old.len();
        for child in old {
            let (moved, place) = (std::mem::take(&mut self.all[child as usize]), self.all.len() as u32);
            moved.children.clone().for_each(|grandchild| self.all[grandchild as usize].parent = place);
            self.all.push(moved);
        }
        self.all.resize_with((first + code + 1) as usize, || Node { parent: at, ..Node::default() });
        self.all[at as usize].children = first..first + code + 1;
        self.refresh(at, first);
        first + code
    }

    /// Puts a leaf in place of a split and all below it.
    pub fn replace(&mut self, at: u32, leaf: Leaf) {
        let parent = self.all[at as usize].parent;
        let subtree = self.subtree(at);
        self.cut_off += subtree.len() - 1;
        subtree.into_iter().for_each(|node| self.all[node as usize] = Node::default());
        self.all[at as usize] = Node { leaf, parent, ..Node::default() };
        self.routes[at as usize] = Route::default();
    }

    fn refresh(&mut self, changed: u32, first_new: u32) {
        self.routes[changed as usize] = Route::of(&self.all[changed as usize]);
        self.routes.extend(self.all[first_new as usize..].iter().map(Route::of));
    }

    /// Closes the empty places once they outnumber the nodes. This renumbers the nodes.
    pub fn tidy(&mut self) {
        if self.cut_off <= self.len() {
            return;
        }
        let order = self.subtree(0);
        self.all = order.into_iter().map(|node| std::mem::take(&mut self.all[node as usize])).collect();
        let mut next = 1;
        for parent in 0..self.all.len() {
            let children = next..next + self.all[parent].children.len() as u32;
            children.clone().for_each(|child| self.all[child as usize].parent = parent as u32);
            next = children.end;
            self.all[parent].children = children;
        }
        self.cut_off = 0;
        self.rebuild();
    }
}
