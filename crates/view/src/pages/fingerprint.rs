//! A hash of all that some files are made from. While it stays the same, so do their bytes.

use std::cell::RefCell;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, BorshSerialize, BorshDeserialize)]
pub struct Fingerprint(u128);

thread_local! {
    /// Hashing many small pieces is slow, so they are gathered here.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(vec![]) };
}

impl Fingerprint {
    pub fn of(inputs: &impl Serialize) -> Self {
        let mut buffer = BUFFER.take();
        buffer.clear();
        // With the fields' names, so that one that is left out cannot make two cards look alike.
        rmp_serde::encode::write_named(&mut buffer, inputs).expect("a card is text, numbers and lists");
        let mut digest = [0; 16];
        digest.copy_from_slice(&blake3::hash(&buffer).as_bytes()[..16]);
        BUFFER.set(buffer);
        Self(u128::from_le_bytes(digest))
    }

    /// Eight hexadecimal digits.
    pub fn short(self) -> String {
        format!("{:08x}", self.0 as u32)
    }
}
