//! Strongly connected components, by Tarjan's algorithm without recursion.

use super::lists::Lists;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// Visits each component after all those that it has edges to, and says whether it holds a cycle.
pub fn for_each_component(count: usize, edges: &Lists<u32>, mut visit: impl FnMut(&mut [u32], bool)) {
    // A node's lowest known height on `open`, counted from 1.
    let mut lowest = vec![UNSEEN; count];
    let mut open: Vec<u32> = Vec::new();
    let mut path: Vec<(u32, u32, usize)> = Vec::new();
    for root in 0..count as u32 {
        if lowest[root as usize] == UNSEEN && edges.get(root as usize).is_empty() {
            lowest[root as usize] = DONE;
            visit(&mut [root], false);
            continue;
        }
        let mut entering = (lowest[root as usize] == UNSEEN).then_some(root);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                lowest[node as usize] = open.len() as u32;
                path.push((node, open.len() as u32, 0));
            }
            let Some((node, height, next_edge)) = path.last_mut() else { break };
            let (node, height) = (*node as usize, *height);
            match edges.get(node).get(*next_edge) {
                Some(&to) if lowest[to as usize] == UNSEEN => entering = Some(to),
                Some(&to) => {
                    lowest[node] = lowest[node].min(lowest[to as usize]);
                    *next_edge += 1;
                }
                None => {
                    path.pop();
                    if lowest[node] == height {
                        let members = &mut open[height as usize - 1..];
                        members.iter().for_each(|&member| lowest[member as usize] = DONE);
                        let is_cyclic = members.len() > 1 || edges.get(node).contains(&(node as u32));
                        visit(members, is_cyclic);
                        open.truncate(height as usize - 1);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn components(count: usize, edges: &[(u32, u32)]) -> Vec<(Vec<u32>, bool)> {
        let mut found = Vec::new();
        for_each_component(count, &Lists::group(count, edges), |members, is_cyclic| {
            members.sort_unstable();
            found.push((members.to_vec(), is_cyclic));
        });
        found
    }

    #[test]
    fn dependencies_come_first() {
        let found = components(5, &[(0, 1), (1, 2), (2, 1), (2, 3), (4, 4), (4, 0)]);
        assert_eq!(found, [(vec![3], false), (vec![1, 2], true), (vec![0], false), (vec![4], true)]);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let edges: Vec<_> = (0..500_000).map(|node| (node, (node + 1) % 500_000)).collect();
        assert_eq!(components(500_000, &edges).len(), 1);
    }
}
