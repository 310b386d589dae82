//! A tree, to read.

use super::nodes::{Nodes, Test};
use crate::data::Kind;

/// A learned tree.
#[derive(Clone, Copy)]
pub struct TreeView<'a> {
    nodes: &'a Nodes,
}

/// One node of a tree.
pub struct Branch {
    /// Its distance from the root.
    pub depth: usize,
    /// Its parent's position in [`TreeView::walk`], that parent's test, and which of its branches this is.
    pub from: Option<(usize, Test, u32)>,
    /// Its own test; none at a leaf.
    pub test: Option<Test>,
    /// Its class weights. Those of a split are as they were when it split.
    pub weights: Vec<f64>,
}

impl<'a> TreeView<'a> {
    pub(super) fn new(nodes: &'a Nodes) -> Self {
        Self { nodes }
    }

    /// Every node, each followed by all that lies below it.
    pub fn walk(self) -> Vec<Branch> {
        let (mut branches, mut waiting) = (Vec::new(), vec![(0, 0, None)]);
        while let Some((at, depth, from)) = waiting.pop() {
            let node = &self.nodes.all[at as usize];
            for child in node.children.clone().rev() {
                waiting.push((
                    child,
                    depth + 1,
                    node.test.map(|test| (branches.len(), test, child - node.children.start)),
                ));
            }
            branches.push(Branch { depth, from, test: node.test, weights: node.leaf.observer.weights().collect() });
        }
        branches
    }

    /// For each split, its feature and the weighted entropy that it removes from the rows now in the leaves below.
    pub fn gains(self) -> Vec<((Kind, usize), f64)> {
        let entropy = |weights: &[f64]| {
            let total: f64 = weights.iter().sum();
            weights.iter().filter(|&&weight| weight > 0.0).map(|weight| weight * (total / weight).log2()).sum::<f64>()
        };
        let mut branches = self.walk();
        branches.iter_mut().filter(|branch| branch.test.is_some()).for_each(|branch| branch.weights.clear());
        let (mut below, mut gains) = (vec![0.0; branches.len()], Vec::new());
        while let Some(branch) = branches.pop() {
            let own = entropy(&branch.weights);
            gains.extend(branch.test.map(|test| (test.feature(), (own - below[branches.len()]).max(0.0))));
            if let Some((parent, ..)) = branch.from {
                below[parent] += own;
                for (class, weight) in branch.weights.into_iter().enumerate() {
                    *crate::math::entry(&mut branches[parent].weights, class) += weight;
                }
            }
        }
        gains
    }
}
