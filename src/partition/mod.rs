//! Which part a key goes to: by its hash, or by the range between two split points.
//!
//! ```
//! use hseq::partition::hash_part;
//! use hseq::writable::{Key, Text};
//!
//! assert_eq!(hash_part(Text::from("a").hash_code(), 3), 128 % 3);
//! ```

mod file;
mod hash;
mod order;
mod points;
mod sample;
mod sampler;
mod trie;

pub use file::{Fault, PartitionFile};
pub(crate) use hash::HashParts;
pub use hash::hash_part;
pub use order::KeyOrder;
pub use points::SplitPoints;
pub(crate) use sample::Sample;
pub use sampler::Sampler;

/// The most parts that a job can have, as their names have five digits.
pub const MAX_REDUCERS: usize = 100_000;
