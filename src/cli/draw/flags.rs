//! The flags that `draw` and `recode` share.

use std::path::PathBuf;

use crate::draw::Start;
use crate::population::{ReadOptions, Source};
use crate::study::{JoinSpec, Method, Order, Plan, Quota, SampleSize};
use crate::text::{FieldList, FieldPath};
use crate::workflow::arguments::{alias, count, join, percentage, quota, rule, seed};
use crate::workflow::draw::Lists;

const SIZE: &str = "Size";
const DESIGN: &str = "Design";
const CARDS: &str = "Cards and coders";
const POPULATION: &str = "Population";

#[derive(Debug, clap::Args)]
pub struct DrawFlags {
    /// Hits to draw, shared among the strata that have no quota
    #[arg(short, value_name = "N", value_parser = count, group = "size", help_heading = SIZE)]
    n: Option<u64>,
    /// Enough hits for a 95% margin of this many percentage points
    #[arg(long, value_name = "POINTS", value_parser = percentage, group = "size", help_heading = SIZE)]
    margin: Option<f64>,
    /// Exactly every K-th row, in file order unless --order-by
    #[arg(long, value_name = "K", value_parser = count, group = "size", help_heading = SIZE)]
    every: Option<u64>,
    /// One stratum's hits, or `all` for each of its rows once (repeat)
    #[arg(long, value_name = "VALUE=N", value_parser = quota, help_heading = SIZE)]
    quota: Vec<(String, Quota)>,
    /// Adopt a sample drawn elsewhere: one id a line, once for each hit
    #[arg(long, value_name = "FILE", help_heading = SIZE)]
    ids: Option<PathBuf>,

    /// How rows are chosen [default: pps with --weight, else equal]
    #[arg(long, value_enum, ignore_case = true, help_heading = DESIGN)]
    design: Option<Method>,
    /// The field with each row's size, such as its tokens
    #[arg(long, value_name = "FIELD", help_heading = DESIGN)]
    weight: Option<FieldPath>,
    /// Draw separately within each value of this field, or each combination of several
    #[arg(long, value_name = "FIELD,...", help_heading = DESIGN)]
    strata: Option<FieldList>,
    /// The field with a classifier's answer to a question, hidden from coders (repeat)
    #[arg(long, value_name = "QUESTION=FIELD", value_parser = rule, help_heading = DESIGN)]
    rule: Vec<(String, FieldPath)>,
    /// Read a rule's value as an option; with no option it abstains (repeat)
    #[arg(long, value_name = "[QUESTION:]FROM=TO", value_parser = alias, help_heading = DESIGN)]
    alias: Vec<(String, String)>,
    /// Record the population's rows and weight for each value of this field (repeat)
    #[arg(long, value_name = "FIELD", help_heading = DESIGN)]
    group: Vec<FieldPath>,
    /// Repeat a draw [default: fresh, printed and recorded]
    #[arg(long, value_name = "N", value_parser = seed, help_heading = DESIGN)]
    seed: Option<u64>,
    /// Walk in this order [default: the first rule's class, then a seeded hash of the id]
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help_heading = DESIGN)]
    order_by: Vec<FieldPath>,
    /// Walk in the file's order
    #[arg(long, conflicts_with = "order_by", help_heading = DESIGN)]
    file_order: bool,
    /// Where in the first interval the walk starts, as 0.37 or 1/3 [default: from the seed]
    #[arg(long, value_name = "FRACTION", help_heading = DESIGN)]
    start: Option<Start>,

    /// One section for each field, in place of the codebook's sections
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help_heading = CARDS)]
    show: Vec<FieldPath>,
    /// Draw cards with no text, to be added by `blindcode attach`
    #[arg(long, conflicts_with = "show", help_heading = CARDS)]
    attach_later: bool,
    /// Draw although a shown field gives a rule away; the report says so
    #[arg(long, help_heading = CARDS)]
    allow_giveaway: bool,
    /// The coders' names, or a number of seats that any name can claim [default: 2]
    #[arg(long, value_name = "A,B|N", help_heading = CARDS)]
    pub coders: Option<String>,
    /// Give every coder this share of the cards, and deal out the rest [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = percentage, help_heading = CARDS)]
    pub overlap: Option<f64>,

    /// The fields that tell rows apart [default: id, or else the row number]
    #[arg(long, value_name = "FIELD,...", value_delimiter = ',', help_heading = POPULATION)]
    id: Vec<FieldPath>,
    /// Keep the rows that meet a condition; also != < <= > >=, and ~ for "contains" (repeat)
    #[arg(long = "where", value_name = "FIELD=VALUE", help_heading = POPULATION)]
    filters: Vec<String>,
    /// Remove a study's cards, or a file's ids, before the draw (repeat)
    #[arg(long, value_name = "STUDY|FILE", help_heading = POPULATION)]
    exclude: Vec<PathBuf>,
    /// Add another file's fields, matching rows by id or by KEY (repeat)
    #[arg(long, value_name = "[KEY=]FILE", value_parser = join, help_heading = POPULATION)]
    join: Vec<JoinSpec<Source>>,

    #[command(flatten)]
    reading: ReadOptions,
}

impl DrawFlags {
    pub fn parts(self) -> (Plan, Lists) {
        let size = self.n.map(SampleSize::Hits).or(self.margin.map(SampleSize::Margin));
        let order = match self.order_by {
            _ if self.file_order => Order::File,
            fields if fields.is_empty() => Order::Usual,
            fields => Order::By(fields),
        };
        let plan = Plan {
            reading: self.reading,
            id: self.id,
            filters: self.filters,
            method: self.design,
            weight: self.weight,
            strata: self.strata,
            size: size.or(self.every.map(SampleSize::Every)),
            quotas: self.quota,
            order,
            seed: self.seed,
            start: self.start,
            rules: self.rule,
            aliases: self.alias,
            groups: self.group,
            show: self.show,
            attach_later: self.attach_later,
            allow_giveaway: self.allow_giveaway,
        };
        (plan, Lists { joins: self.join, exclude: self.exclude, ids: self.ids })
    }
}
