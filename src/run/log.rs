//! A stream of output: hashed whole, and kept whole unless it is long.

use std::collections::VecDeque;

/// How many bytes are kept at each end.
const END: usize = 256 << 10;

pub struct Log {
    pub hash: blake3::Hash,
    pub size: u64,
    /// The stream, or its two ends with a mark between them.
    pub kept: Vec<u8>,
}

#[derive(Default)]
pub struct Recorder {
    hasher: blake3::Hasher,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Recorder {
    pub fn push(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        let (head, tail) = bytes.split_at(bytes.len().min(END - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(END));
    }

    pub fn finish(self) -> Log {
        let size = self.hasher.count();
        let cut = size - (self.head.len() + self.tail.len()) as u64;
        let mut kept = self.head;
        if cut > 0 {
            kept.extend(format!("\n[... {cut} bytes cut by cairn ...]\n").bytes());
        }
        kept.extend(self.tail);
        Log { hash: self.hasher.finalize(), size, kept }
    }
}
