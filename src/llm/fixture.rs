use crate::subgraph::Subgraph;

/// Four nodes of a graph of five: `n9` is named, but has no line.
pub(super) fn graph() -> Subgraph {
    let text = "\
Layer 0: 1 address nodes
n0 address: {in_degree: 113, out_degree: 2, in_value: 17.86713037, out_value: 17.77113037, time_range: 864000}
Layer 1: 2 transaction nodes
n1 transaction: {in_degree: 4, out_degree: 1200, in_value: 0.5001, out_value: 0.5, in_nodes: [n3, n9], out_nodes: [n0]}
n2 transaction: {in_degree: 3, out_degree: 1200, in_value: 9.0, out_value: 8.9, in_nodes: [n0], out_nodes: []}
Layer 2: 2 address nodes
n3 address: {in_degree: 0, out_degree: 1, in_value: 0, out_value: 5.46e-06, time_range: 0}
";
    crate::format::read(text).unwrap()
}
