//! Keeping a tree within its memory limit.

use super::nodes::{Node, Nodes};

/// Lets the most promising leaves gather statistics, as far as `limit` bytes allow. True if the tree may still grow.
pub(super) fn enforce(nodes: &mut Nodes, limit: usize) -> bool {
    let statistics = |node: &Node| node.leaf.observer.heap_bytes();
    let (mut leaves, splits): (Vec<u32>, Vec<u32>) =
        nodes.subtree(0).into_iter().partition(|&at| nodes.all[at as usize].test.is_none());
    let split_bytes = |node: &Node| statistics(node) + node.watch.as_ref().map_or(0, |watch| watch.bytes());
    // The arrays grow by doubling and hold as many empty places as nodes.
    let frame = 2 * nodes.all.len() * Nodes::BYTES_EACH
        + splits.iter().map(|&at| split_bytes(&nodes.all[at as usize])).sum::<usize>();
    let sizes = |dormant: bool| {
        let leaves = leaves.iter().map(|&at| &nodes.all[at as usize]);
        leaves
            .filter(|node| node.leaf.dormant == dormant)
            .fold((0, 0), |(n, bytes), node| (n + 1, bytes + statistics(node)))
    };
    let ((active, active_bytes), (dormant, dormant_bytes)) = (sizes(false), sizes(true));
    if dormant > 0 || frame + active_bytes > limit {
        let room = limit.saturating_sub(frame + dormant_bytes);
        let allowed = (room / (active_bytes / active.max(1)).max(1)).max(1);
        leaves.sort_by_cached_key(|&at| std::cmp::Reverse(nodes.all[at as usize].leaf.promise().max(0.0).to_bits()));
        for (rank, at) in leaves.into_iter().enumerate() {
            let leaf = &mut nodes.all[at as usize].leaf;
            if rank >= allowed && !leaf.dormant {
                leaf.start_over();
            }
            leaf.dormant = rank >= allowed;
        }
    }
    frame + dormant_bytes < limit / 4 * 3
}
