//! The pieces of a word.

use std::ops::{Deref, DerefMut};

use super::Piece;

/// Most words are one piece. A `SmallVec` of one is larger by its length, and slower to clone.
#[derive(Clone, Debug)]
pub enum Pieces {
    One(Piece),
    Many(Vec<Piece>),
}

impl Pieces {
    pub fn with_capacity(count: usize) -> Self {
        Self::Many(Vec::with_capacity(if count > 1 { count } else { 0 }))
    }

    #[inline]
    pub fn push(&mut self, piece: Piece) {
        match self {
            Self::Many(pieces) if pieces.capacity() == 0 => *self = Self::One(piece),
            Self::Many(pieces) => pieces.push(piece),
            Self::One(_) => {
                if let Self::One(first) = std::mem::take(self) {
                    *self = Self::Many(vec![first, piece]);
                }
            }
        }
    }

    pub fn push_front(&mut self, piece: Piece) {
        self.push(piece);
        self.rotate_right(1);
    }
}

impl Default for Pieces {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Deref for Pieces {
    type Target = [Piece];

    #[inline]
    fn deref(&self) -> &[Piece] {
        match self {
            Self::One(piece) => std::slice::from_ref(piece),
            Self::Many(pieces) => pieces,
        }
    }
}

impl DerefMut for Pieces {
    fn deref_mut(&mut self) -> &mut [Piece] {
        match self {
            Self::One(piece) => std::slice::from_mut(piece),
            Self::Many(pieces) => pieces,
        }
    }
}

impl<'a> IntoIterator for &'a Pieces {
    type Item = &'a Piece;
    type IntoIter = std::slice::Iter<'a, Piece>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
