//! A population with the files joined to it, and the fields that a plan takes from its rows.

use std::collections::BTreeMap;

use crate::population::{
    Cell, Filter, Index, Join, Needed, Population, Progress, ReadOptions, Row, Slot, Source, WantedFields,
    compound_key, doubt_header,
};
use crate::study::{JoinSpec, Order, Recipe};
use crate::text::{Error, FieldPath, Object, Result, fold_name, suggest};

pub(super) struct JoinedPopulation {
    pub population: Population,
    pub head: Vec<Row>,
    pub joins: Vec<Join>,
    /// The plan's, with what the first rows show of numbers and dates.
    pub options: ReadOptions,
    pub wanted: WantedFields,
    /// Empty where ids are row numbers.
    pub id: Vec<Slot>,
    /// The default id field, where the first rows lack it: then no row may have it.
    pub unused_id: Option<Slot>,
    pub filters: Vec<(Slot, Filter)>,
    pub weight: Option<Slot>,
    /// The fields whose values are counted: the strata, the rules' classes and the groups.
    pub grouped: Vec<Slot>,
    /// How many of those, from the first, make the strata.
    pub strata_fields: usize,
    pub order: Vec<Slot>,
    /// What is fetched of a drawn row.
    needed: Needed,
}

impl JoinedPopulation {
    pub fn open(
        sources: &[Source],
        joins: &[JoinSpec<Source>],
        recipe: &Recipe,
        grouped: &[&FieldPath],
        progress: Progress,
    ) -> Result<Self> {
        let plan = &recipe.plan;
        let population = Population::open(sources, &plan.reading, progress)?;
        let head = population.head()?;
        let order = if let Order::By(fields) = &plan.order { &fields[..] } else { &[] };
        let mut compared: Vec<_> =
            plan.filters.iter().map(|text| Filter::field_of(text)).collect::<Result<_>>()?;
        compared.splice(..0, plan.weight.iter().chain(order).cloned());
        let mut options = population.conventions(&head, &compared, &plan.reading)?;
        let mut joined = Vec::new();
        for join in joins {
            let other =
                Population::open(std::slice::from_ref(&join.file), &options.for_other_files(), progress)?;
            options = other.conventions(&other.head()?, &compared, &options)?;
            joined.push(other);
        }

        let mut wanted = WantedFields::default();
        let mut slots =
            |fields: &[FieldPath]| fields.iter().map(|field| wanted.add(field)).collect::<Vec<_>>();
        let usual_id = [FieldPath::from("id")];
        let numbered = plan.id.is_empty() && head.iter().all(|row| usual_id[0].text(&row.fields).is_none());
        let (id, unused_id) = match slots(if plan.id.is_empty() { &usual_id } else { &plan.id }) {
            usual if numbered => (Vec::new(), Some(usual[0])),
            id => (id, None),
        };
        let keys: Vec<_> = joins
            .iter()
            .map(|join| if join.key.is_empty() { id.clone() } else { slots(&join.key) })
            .collect();
        let order = slots(order);
        let filter =
            |text: &String| Filter::parse(text, &options).map(|filter| (wanted.add(&filter.field), filter));
        let filters = plan.filters.iter().map(filter).collect::<Result<_>>()?;
        let weight = plan.weight.as_ref().map(|field| wanted.add(field));
        let grouped = grouped.iter().map(|field| wanted.add(field)).collect();

        let load = |((join, other), key): ((&JoinSpec<Source>, Population), Vec<Slot>)| {
            if key.is_empty() {
                let error = Error::new(format!(
                    "the rows have no id by which to join {}",
                    join.file.name().display()
                ));
                return Err(error.hint("give --id, or name the key as --join KEY=FILE"));
            }
            Join::load(other, key, &wanted, progress)
        };
        let joins = joins.iter().zip(joined).zip(keys).map(load).collect::<Result<_>>()?;
        let shown = recipe.sections.iter().flat_map(|section| section.within.iter().chain([&section.field]));
        let used = shown.chain(plan.rules.iter().map(|(_, field)| field)).chain(wanted.fields());
        let needed = Needed::ListsOnlyIn(used.cloned().collect());
        let strata_fields = plan.strata_fields().len();
        Ok(Self {
            population,
            head,
            joins,
            options,
            wanted,
            id,
            unused_id,
            filters,
            weight,
            grouped,
            strata_fields,
            order,
            needed,
        })
    }

    /// Whole rows, with the fields that the joined files add. A row's own fields win.
    pub fn fetch(&self, index: &Index, rows: impl IntoIterator<Item = u32>) -> Result<BTreeMap<u32, Row>> {
        let mut rows = self.population.fetch(index, rows, &self.needed)?;
        for join in &self.joins {
            let find = |row: &Row| Some(join.find(|slot| self.cell(slot, &row.fields))?.number);
            let numbers: Vec<Option<u32>> = rows.values().map(find).collect();
            let theirs =
                join.population.fetch(&join.index, numbers.iter().flatten().copied(), &self.needed)?;
            for (row, number) in rows.values_mut().zip(numbers) {
                for (name, value) in number.iter().flat_map(|number| &theirs[number].fields) {
                    if FieldPath::new(name).text(&row.fields).is_none() {
                        row.fields.insert(name.clone(), value.clone());
                    }
                }
            }
        }
        Ok(rows)
    }

    pub fn cell(&self, slot: Slot, fields: &Object) -> Option<Cell<'static>> {
        Cell::of(self.wanted.field(slot), fields)
    }

    /// The id of the row at position `number`.
    pub fn id_of(&self, number: u32, fields: &Object) -> String {
        if self.id.is_empty() {
            return (number + 1).to_string();
        }
        compound_key(self.id.iter().copied(), |slot| self.cell(slot, fields)).unwrap_or_default().into_owned()
    }

    /// The top-level fields of the first rows and of the joined files, and the paths inside them.
    pub fn names(&self) -> Vec<String> {
        let mut names = self.population.names(&self.head);
        names.extend(self.joins.iter().flat_map(|join| join.index.fields.keys().cloned()));
        names.extend(self.head.iter().take(20).flat_map(|row| super::survey::paths(&row.fields)));
        let lists = self.head.iter().take(20).flat_map(|row| &row.fields);
        for (name, item) in lists.filter_map(|(name, value)| Some((name, value[0].as_object()?))) {
            names.extend(item.keys().map(|key| format!("{name}.{key}")));
        }
        names.into_iter().collect()
    }

    /// Adds what might be meant to an error about a `field` that a row lacks.
    pub fn advise(&self, error: Error, field: &FieldPath) -> Error {
        let names = self.names();
        if names.iter().any(|name| fold_name(name) == fold_name(field.as_str())) {
            return error;
        }
        let mut error = error.hint(suggest(field.as_str(), &names, "fields"));
        if self.population.has_header() && !self.options.no_header {
            error = doubt_header(error, field, &names);
        }
        match self.list_of_rows() {
            Some(name) => {
                error.hint(format!("if the rows are those in the list `{name}`, give --rows {name}"))
            }
            None => error,
        }
    }

    /// The longest list of objects in the first row, which may be a document around the real rows.
    pub fn list_of_rows(&self) -> Option<&str> {
        if self.options.rows.is_some() {
            return None;
        }
        let fields = &self.head.first()?.fields;
        let lists = fields.iter().filter_map(|(name, value)| Some((name, value.as_array()?)));
        let rows = lists.filter(|(_, items)| items.len() >= self.head.len() && items[0].is_object());
        rows.max_by_key(|(_, items)| items.len()).map(|(name, _)| name.as_str())
    }
}
