//! Puts a row together again from its leaf columns.
//!
//! Parquet stores each leaf of a nested row apart, with two levels beside each value (Melnik and
//! others 2010, "Dremel"). The parquet crate can assemble rows too, but only by reading every one.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::errors::Result;
use parquet::schema::types::Type;

use super::column::LeafValues;
use super::scalar::write;
use crate::population::needed::Needed;
use crate::text::FieldPath;

/// The part of a schema that is read.
pub struct RowShape {
    members: Vec<NamedNode>,
    /// The position in the file of each leaf that is read.
    pub leaves: Vec<usize>,
}

/// A name as JSON with its colon, and its value.
type NamedNode = (Vec<u8>, Node);

struct Node {
    /// The definition level from which it is not null.
    present_from: i16,
    /// Its leaves among those that are read.
    leaves: Range<usize>,
    content: Nesting,
}

enum Nesting {
    Leaf,
    Object(Vec<NamedNode>),
    List(Levels, Box<Node>),
    Map(Levels, Box<Node>, Box<Node>),
}

/// For a list or map: the level from which it has an item, and that which marks a further one.
#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
}

impl RowShape {
    pub fn new(schema: &Type, needed: &Needed) -> Self {
        let mut walk = SchemaWalk { leaves: Vec::new(), next_leaf: 0 };
        let members = walk.members(schema, Levels::default(), Projection { needed, path: "" });
        Self { members, leaves: walk.leaves }
    }

    /// Adds the next row as a line of JSON. `extra` holds further members as JSON, each after a comma.
    pub fn write_row(&self, leaves: &mut [LeafValues], extra: &[u8], out: &mut Vec<u8>) -> Result<()> {
        out.push(b'{');
        write_members(&self.members, leaves, out)?;
        if !extra.is_empty() {
            out.extend_from_slice(&extra[usize::from(self.members.is_empty())..]);
        }
        out.extend_from_slice(b"}\n");
        Ok(())
    }
}

fn write_members(members: &[NamedNode], leaves: &mut [LeafValues], out: &mut Vec<u8>) -> Result<()> {
    for (position, (name, node)) in members.iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        out.extend_from_slice(name);
        node.write(leaves, out)?;
    }
    Ok(())
}

impl Node {
    fn write(&self, leaves: &mut [LeafValues], out: &mut Vec<u8>) -> Result<()> {
        if leaves[self.leaves.start].definition() < self.present_from {
            self.skip_entry(leaves);
            out.extend_from_slice(b"null");
            return Ok(());
        }
        match &self.content {
            Nesting::Leaf => out.extend_from_slice(leaves[self.leaves.start].take()?),
            Nesting::Object(members) => {
                out.push(b'{');
                write_members(members, leaves, out)?;
                out.push(b'}');
            }
            Nesting::List(levels, item) => {
                out.push(b'[');
                self.write_items(*levels, leaves, out, |leaves, out| item.write(leaves, out))?;
                out.push(b']');
            }
            Nesting::Map(levels, key, value) => {
                out.push(b'{');
                self.write_items(*levels, leaves, out, |leaves, out| {
                    let start = out.len();
                    key.write(leaves, out)?;
                    if out[start] != b'"' {
                        let name = out.split_off(start);
                        write(&String::from_utf8_lossy(&name), out);
                    }
                    out.push(b':');
                    value.write(leaves, out)
                })?;
                out.push(b'}');
            }
        }
        Ok(())
    }

    fn write_items(
        &self,
        levels: Levels,
        leaves: &mut [LeafValues],
        out: &mut Vec<u8>,
        write_item: impl Fn(&mut [LeafValues], &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        if leaves[self.leaves.start].definition() < levels.definition {
            self.skip_entry(leaves);
            return Ok(());
        }
        write_item(leaves, out)?;
        while leaves[self.leaves.start].repetition() == levels.repetition {
            out.push(b',');
            write_item(leaves, out)?;
        }
        Ok(())
    }

    /// A null or an empty list is one entry in each leaf below it.
    fn skip_entry(&self, leaves: &mut [LeafValues]) {
        leaves[self.leaves.clone()].iter_mut().for_each(LeafValues::skip_entry);
    }
}

/// The wanted fields, and the path that has led to a place in the schema.
#[derive(Clone, Copy)]
struct Projection<'a> {
    needed: &'a Needed,
    path: &'a str,
}

impl Projection<'_> {
    const ALL: Self = Self { needed: &Needed::All, path: "" };

    fn takes(self, field: &Type) -> bool {
        let is_named =
            |fields: &[FieldPath]| fields.iter().any(|named| named.overlaps(&FieldPath::new(self.path)));
        match self.needed {
            Needed::All => true,
            Needed::Only(fields) => is_named(fields),
            Needed::ListsOnlyIn(fields) => {
                field.get_basic_info().converted_type() != ConvertedType::LIST || is_named(fields)
            }
        }
    }
}

struct SchemaWalk {
    leaves: Vec<usize>,
    next_leaf: usize,
}

fn repetition(field: &Type) -> Repetition {
    let info = field.get_basic_info();
    if info.has_repetition() { info.repetition() } else { Repetition::REQUIRED }
}

fn count_leaves(field: &Type) -> usize {
    if field.is_primitive() { 1 } else { field.get_fields().iter().map(|child| count_leaves(child)).sum() }
}

impl Levels {
    fn deeper(self) -> Self {
        Self { definition: self.definition + 1, repetition: self.repetition + 1 }
    }
}

/// Each method gives `None` where no leaf below is read.
impl SchemaWalk {
    fn members(&mut self, group: &Type, levels: Levels, projection: Projection) -> Vec<NamedNode> {
        let member = |field: &Type| {
            let dot = if projection.path.is_empty() { "" } else { "." };
            let path = format!("{}{dot}{}", projection.path, field.name());
            let node = self.field(field, levels, Projection { path: &path, ..projection })?;
            let mut name = Vec::new();
            write(field.name(), &mut name);
            name.push(b':');
            Some((name, node))
        };
        group.get_fields().iter().map(|field| &**field).filter_map(member).collect()
    }

    fn field(&mut self, field: &Type, levels: Levels, projection: Projection) -> Option<Node> {
        if !projection.takes(field) {
            self.next_leaf += count_leaves(field);
            return None;
        }
        match repetition(field) {
            Repetition::REQUIRED => self.value(field, levels, projection),
            Repetition::OPTIONAL => {
                self.value(field, Levels { definition: levels.definition + 1, ..levels }, projection)
            }
            Repetition::REPEATED => {
                let item = self.value(field, levels.deeper(), projection)?;
                let leaves = item.leaves.clone();
                Some(Node {
                    present_from: levels.definition,
                    leaves,
                    content: Nesting::List(levels.deeper(), item.into()),
                })
            }
        }
    }

    /// A field whose own repetition is already counted in `levels`.
    fn value(&mut self, field: &Type, levels: Levels, projection: Projection) -> Option<Node> {
        let start = self.leaves.len();
        let content = if field.is_primitive() {
            self.leaves.push(self.next_leaf);
            self.next_leaf += 1;
            Nesting::Leaf
        } else {
            self.group(field, levels, projection)?
        };
        let leaves = start..self.leaves.len();
        (!leaves.is_empty()).then_some(Node { present_from: levels.definition, leaves, content })
    }

    fn group(&mut self, group: &Type, levels: Levels, projection: Projection) -> Option<Nesting> {
        let is_collection = matches!(
            group.get_basic_info().converted_type(),
            ConvertedType::LIST | ConvertedType::MAP | ConvertedType::MAP_KEY_VALUE
        );
        let entry = match group.get_fields() {
            [entry] if is_collection && repetition(entry) == Repetition::REPEATED => entry,
            _ => return Some(Nesting::Object(self.members(group, levels, projection))),
        };
        let is_list = group.get_basic_info().converted_type() == ConvertedType::LIST;
        // In lists by older writers, the repeated field is itself the item.
        let is_item = entry.name() == "array" || entry.name() == format!("{}_tuple", group.name());
        let inner = levels.deeper();
        Some(match if entry.is_primitive() { &[] } else { entry.get_fields() } {
            [key, value] if !is_list => {
                let key = self.field(key, inner, Projection::ALL)?;
                Nesting::Map(inner, key.into(), self.field(value, inner, Projection::ALL)?.into())
            }
            [item] if !is_item => Nesting::List(inner, self.field(item, inner, projection)?.into()),
            _ => Nesting::List(inner, self.value(entry, inner, projection)?.into()),
        })
    }
}
