//! Cards that several pages show, such as a proof or a link. Each is made and hashed once, not once for each page.

use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Serialize, Serializer};

use super::Fingerprint;

/// Cheap to clone. It serialises as its fingerprint, so it is only for the site's own cards.
pub struct Shared<T>(Arc<(T, Fingerprint)>);

impl<T: Serialize> Shared<T> {
    pub(super) fn new(card: T) -> Self {
        let fingerprint = Fingerprint::of(&card);
        Self(Arc::new((card, fingerprint)))
    }
}

impl<T> Shared<T> {
    pub fn fingerprint(&self) -> Fingerprint {
        self.0.1
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T> Serialize for Shared<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fingerprint().serialize(serializer)
    }
}

/// The cards that were made last, by the numbers of their revisions or entries. Pages that show one card are mostly
/// made one after the other, so a few places are enough.
pub(super) struct Recent<T> {
    places: Vec<Mutex<Option<(usize, T)>>>,
}

impl<T: Clone> Recent<T> {
    pub fn with_places(count: usize) -> Self {
        Self { places: (0..count.max(1)).map(|_| Mutex::default()).collect() }
    }

    pub fn get(&self, number: usize, make: impl FnOnce() -> T) -> T {
        let place = || self.places[number % self.places.len()].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((known, card)) = &*place()
            && *known == number
        {
            return card.clone();
        }
        // With no lock held, since one card is made of others.
        let card = make();
        *place() = Some((number, card.clone()));
        card
    }
}
