//! The shapes of the benchmark's graphs.

use clap::ValueEnum;
use oorandom::Rand32;

const LAYERS: usize = 4;
const SEED: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
pub enum Shape {
    /// No dependencies.
    Flat,
    /// Each node needs the one before it.
    Chain,
    /// Four equal layers; each node needs two of the layer below, picked by a seeded generator.
    Layered,
    /// The reference gateway's, which is written out in bench/gateway.
    Gateway,
}

impl Shape {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::Chain => "chain",
            Self::Layered => "layered",
            Self::Gateway => "gateway",
        }
    }

    /// Each node's dependencies, which all come before it. Nothing depends on the last node.
    pub fn dependencies(self, nodes: usize) -> Vec<Vec<usize>> {
        let mut random = Rand32::new(SEED);
        let width = nodes.div_ceil(LAYERS);
        (0..nodes)
            .map(|node| match self {
                Self::Chain if node > 0 => vec![node - 1],
                Self::Layered if node >= width => {
                    let layer_below = (node / width - 1) * width;
                    let mut candidates: Vec<usize> = (layer_below..layer_below + width).collect();
                    (0..width.min(2))
                        .map(|_| {
                            let pick = random.rand_range(0..candidates.len() as u32);
                            candidates.swap_remove(pick as usize)
                        })
                        .collect()
                }
                _ => Vec::new(),
            })
            .collect()
    }

    /// The number of nodes on the longest path.
    pub fn depth(self, nodes: usize) -> usize {
        let mut depths: Vec<usize> = Vec::new();
        for dependencies in self.dependencies(nodes) {
            let deepest = dependencies.iter().map(|&node| depths[node]).max();
            depths.push(1 + deepest.unwrap_or(0));
        }
        depths.into_iter().max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layered_node_needs_two_different_nodes_of_the_layer_below() {
        for (node, dependencies) in Shape::Layered.dependencies(64).iter().enumerate().skip(16) {
            assert_eq!(dependencies.len(), 2);
            assert_ne!(dependencies[0], dependencies[1]);
            assert!(dependencies.iter().all(|below| below / 16 + 1 == node / 16));
        }
    }

    #[test]
    fn depth_is_the_longest_path() {
        assert_eq!(Shape::Flat.depth(16), 1);
        assert_eq!(Shape::Chain.depth(16), 16);
        assert_eq!(Shape::Layered.depth(4), 4);
        assert_eq!(Shape::Layered.depth(256), 4);
    }
}
