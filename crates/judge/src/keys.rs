//! The keys that a memory is filed under, by which a later saying finds it whatever its vector.

use memory_language::Claim;
use sha2::{Digest, Sha256};

/// These are a stored format. The lowest two bits tell a caller's key from the others.
pub fn keys(claim: &Claim, single_valued: &[String], caller_key: Option<&str>) -> Vec<i64> {
    let own = caller_key.map(|key| {
        let digest = u64::from_le_bytes(*Sha256::digest(key).first_chunk().expect("a digest has 32 bytes"));
        (digest << 2 | 2) as i64
    });
    let mut keys: Vec<i64> = claim.keys(single_valued).into_iter().map(|key| (key << 2) as i64).chain(own).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
