// Optimised Rust, in which iterators and collections are inlined.
use std::collections::BTreeMap;

fn main() {
    let mut counts = BTreeMap::new();
    for word in std::env::args().flat_map(|text| text.split('/').map(str::to_uppercase).collect::<Vec<_>>()) {
        *counts.entry(word).or_insert(0u32) += 1;
    }
    let mut sorted: Vec<_> = counts.into_iter().collect();
    sorted.sort_by_key(|(word, count)| (*count, word.len()));
    println!("{:?}", sorted);
}
