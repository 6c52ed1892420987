//! Positions in lists, with a type for each kind.

use std::ops::{Index, IndexMut};

use super::{Codebook, Question, Reply};

/// Defines a position in one kind of list, which no list of another kind takes.
macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl $name {
            pub const fn new(position: usize) -> Self {
                Self(position)
            }

            pub const fn index(self) -> usize {
                self.0
            }
        }

        impl From<usize> for $name {
            fn from(position: usize) -> Self {
                Self(position)
            }
        }

        impl index_vec::Idx for $name {
            fn from_usize(position: usize) -> Self {
                Self(position)
            }

            fn index(self) -> usize {
                self.0
            }
        }
    };
}
pub(crate) use index_type;

index_type! {
    /// A question's position in its codebook, and so in each list of replies.
    QuestionIndex
}

impl QuestionIndex {
    pub const FIRST: Self = Self::new(0);
}

impl Codebook {
    /// Each question with its position.
    pub fn numbered(&self) -> impl Iterator<Item = (QuestionIndex, &Question)> {
        self.positions().zip(&self.questions)
    }

    pub fn positions(&self) -> impl DoubleEndedIterator<Item = QuestionIndex> + Clone + use<> {
        (0..self.questions.len()).map(QuestionIndex::new)
    }
}

macro_rules! by_question {
    ($($list:ty => $item:ty),*) => {$(
        impl Index<QuestionIndex> for $list {
            type Output = $item;

            fn index(&self, question: QuestionIndex) -> &$item {
                &self[question.index()]
            }
        }

        impl IndexMut<QuestionIndex> for $list {
            fn index_mut(&mut self, question: QuestionIndex) -> &mut $item {
                &mut self[question.index()]
            }
        }
    )*};
}

by_question!(Vec<Question> => Question, Vec<Reply> => Reply, [Reply] => Reply);
