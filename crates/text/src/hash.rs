//! FNV-1a, which is the same in every process and release. Each width is part of a stored format.

macro_rules! fnv1a {
    ($name:ident, $width:ty, $prime:literal) => {
        /// `hash` continued over `bytes`.
        #[inline(always)]
        pub const fn $name(mut hash: $width, bytes: &[u8]) -> $width {
            let mut at = 0;
            while at < bytes.len() {
                hash = (hash ^ bytes[at] as $width).wrapping_mul($prime);
                at += 1;
            }
            hash
        }
    };
}

fnv1a!(extend32, u32, 0x0100_0193);
fnv1a!(extend64, u64, 0x0100_0000_01b3);
fnv1a!(extend128, u128, 0x0100_0000_0000_0000_0000_013b);

/// The hashes of no bytes.
pub const EMPTY64: u64 = 0xcbf2_9ce4_8422_2325;
pub const EMPTY128: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
