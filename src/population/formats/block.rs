//! Sixty-four bytes of text at once, as bit masks: bit `i` describes byte `i`.
//!
//! Finding quotes this way takes no branch per byte (Langdale and Lemire 2019, "Parsing gigabytes
//! of JSON per second"). Everything is inlined so that it takes the instruction set that the
//! caller's `dispatch!` chose for this processor.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

pub const WIDTH: usize = 64;

pub struct ByteBlock<S: Simd>(u8x64<S>);

impl<S: Simd> ByteBlock<S> {
    /// The first bytes of `text`, padded with spaces.
    #[inline(always)]
    pub fn load(simd: S, text: &[u8]) -> Self {
        if let Some(full) = text.get(..WIDTH) {
            return Self(u8x64::from_slice(simd, full));
        }
        let mut padded = [b' '; WIDTH];
        padded[..text.len()].copy_from_slice(text);
        Self(u8x64::from_slice(simd, &padded))
    }

    #[inline(always)]
    pub fn any_of<const N: usize>(&self, bytes: [u8; N]) -> u64 {
        let mut mask = 0;
        for byte in bytes {
            mask |= self.0.simd_eq(byte).to_bitmask();
        }
        mask
    }

    #[inline(always)]
    pub fn below(&self, byte: u8) -> u64 {
        self.0.simd_lt(byte).to_bitmask()
    }
}

/// The bytes from each opening quote up to, but without, its closing quote. `before` is this
/// function's result for the previous block.
#[inline(always)]
pub fn between(quotes: u64, before: u64) -> u64 {
    let mut parity = quotes ^ (before >> 63);
    for shift in [1, 2, 4, 8, 16, 32] {
        parity ^= parity << shift;
    }
    parity
}

/// The bytes that come straight after those of `mask`, where `before` is the previous block's mask.
#[inline(always)]
pub fn following(mask: u64, before: u64) -> u64 {
    mask << 1 | before >> 63
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn positions(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
