//! The codes of short cells met lately, which spares most of them the trimming and hashing.

use skewstream::Result;

use crate::read::cells::Cell;

pub(super) struct CodeCache {
    entries: Vec<(u128, u32, u32)>,
    /// For each column, the code of each cell of one ASCII letter, plus 2; 0 until it is known.
    letters: Vec<[u16; 128]>,
}

impl CodeCache {
    const BITS: u32 = 12;

    pub fn new() -> Self {
        Self { entries: vec![(0, 0, 0); 1 << Self::BITS], letters: Vec::new() }
    }

    pub fn hold(&mut self, columns: usize) {
        self.letters.resize(columns, [0; 128]);
    }

    #[inline(always)]
    pub fn code(&mut self, column: u32, cell: Cell<'_>, look_up: impl FnOnce() -> Result<u32>) -> Result<u32> {
        if let Cell::Text { from: &[letter @ ..128, ..], len: 1 } = cell {
            let known = &mut self.letters[column as usize][usize::from(letter)];
            if *known == 0 {
                *known = look_up()?.wrapping_add(2) as u16;
            }
            return Ok(u32::from(*known).wrapping_sub(2));
        }
        let key = match cell {
            Cell::Number(number) => u128::from(number.to_bits()) | 0xFF << 120,
            Cell::Text { from, len: len @ ..16 } => {
                let word = from.first_chunk().map_or_else(
                    || from[..len].iter().rfold(0, |word, &byte| word << 8 | u128::from(byte)),
                    |bytes| u128::from_le_bytes(*bytes),
                );
                word & ((1 << (8 * len)) - 1) | (len as u128 + 1) << 120
            }
            _ => return look_up(),
        };
        let hash = (key as u64 ^ (key >> 61) as u64 ^ u64::from(column) << 29).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let entry = &mut self.entries[(hash >> (64 - Self::BITS)) as usize];
        if (entry.0, entry.1) != (key, column) {
            *entry = (key, column, look_up()?);
        }
        Ok(entry.2)
    }
}
