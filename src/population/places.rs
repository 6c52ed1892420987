//! Where each line of an input's stream came from, so that an error can name the user's own file.

use crate::text::Place;

pub enum Places {
    /// The stream's lines are the file's.
    Lines(Place),
    /// Each line is a whole file.
    Files(Vec<Place>),
    /// Each file, with the number of lines before its first.
    Shards(Vec<(u64, Place)>),
    /// Each line was made from the given line of an earlier stream.
    Derived(Vec<u32>, Box<Places>),
}

impl Places {
    /// `line` counts from 1.
    pub fn of(&self, line: u64) -> Place {
        match self {
            Self::Lines(file) => file.line(line),
            Self::Files(files) => files[line as usize - 1].clone(),
            Self::Shards(shards) => {
                let (before, file) = &shards[shards.partition_point(|(before, _)| *before < line) - 1];
                file.line(line - before)
            }
            Self::Derived(lines, earlier) => earlier.of(lines[line as usize - 1].into()),
        }
    }
}
