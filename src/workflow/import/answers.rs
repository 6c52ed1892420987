//! Reads coders' values and rulings out of a card's rows.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use serde_json::Value as Json;

use super::gather::CardRows;
use super::layout::{CoderColumns, Layout};
use crate::codebook::{Answer, Codebook, Gaps, Kind, Question, QuestionIndex, Reply, Value};
use crate::population::Row;
use crate::study::RowId;
use crate::text::{Error, FieldPath, Place, Problems, Result, readable, shell_flag};
use crate::workflow::values::{ValueReader, suggest_alias};

const UNSET: Reply = Reply::Given(Value::Flag(false));

/// What the files say, by the card's position among the files' ids.
pub struct Codes {
    pub by_coder: Vec<Vec<(usize, Answer)>>,
    /// Each with where it stands.
    pub rulings: Vec<(usize, Answer, Place)>,
}

pub struct AnswerReader<'a> {
    values: ValueReader<'a>,
    codebook: &'a Codebook,
    layout: &'a Layout,
    /// The columns of flags, each with its sheet, in which a blank is no answer. In the others it is false.
    optional_flags: HashSet<(usize, &'a FieldPath)>,
}

/// What one column of a flag holds.
#[derive(Default)]
struct FlagColumn<'a> {
    question: usize,
    spells_false: bool,
    first_blank: Option<&'a Place>,
}

impl<'a> AnswerReader<'a> {
    pub fn new(
        values: ValueReader<'a>,
        codebook: &'a Codebook,
        layout: &'a Layout,
        cards: &'a IndexMap<RowId, CardRows<'a>>,
    ) -> Result<Self> {
        let flags: Vec<usize> =
            (0..codebook.questions.len()).filter(|&at| codebook.questions[at].kind == Kind::Flag).collect();
        let mut columns = IndexMap::<(usize, &FieldPath), FlagColumn>::new();
        for &question in &flags {
            for (coder, row) in cards
                .values()
                .flat_map(|rows| layout.columns_in(rows))
                .filter(|(columns, _)| columns.coder.is_some())
            {
                let field = &coder.values[question];
                let column = columns
                    .entry((coder.sheet, field))
                    .or_insert(FlagColumn { question, ..FlagColumn::default() });
                match values.reply(&codebook.questions[question], &field.get(&row.fields).unwrap_or_default())
                {
                    Ok(Reply::Missing) => column.first_blank = column.first_blank.or(Some(&row.place)),
                    Ok(reply) => column.spells_false |= reply == UNSET,
                    Err(_) => {}
                }
            }
        }
        let is_aliased = |column: &FlagColumn| values.has_alias(&codebook.questions[column.question].id, "");
        // With other questions beside them, their answers show which cards a coder had.
        if flags.len() == codebook.questions.len() {
            let unsettled = columns.iter().filter(|(_, column)| !is_aliased(column));
            refuse_mixed_blanks(codebook, unsettled.map(|((_, field), column)| (*field, column)))?;
        }
        columns.retain(|_, column| column.spells_false || is_aliased(column));
        Ok(Self { values, codebook, layout, optional_flags: columns.into_keys().collect() })
    }

    pub fn codes(&self, cards: &IndexMap<RowId, CardRows>, problems: &mut Problems) -> Codes {
        let mut codes = Codes { by_coder: vec![Vec::new(); self.layout.coders.len()], rulings: Vec::new() };
        let mut first_rows = HashMap::<usize, &Row>::default();
        for (card, (id, rows)) in cards.iter().enumerate() {
            first_rows.clear();
            let mut last_repeat = None;
            for (columns, row) in self.layout.columns_in(rows) {
                let Some(coder) = columns.coder else {
                    codes.rulings.extend(
                        self.stated(columns, row, problems).map(|ruling| (card, ruling, row.place.clone())),
                    );
                    continue;
                };
                if let Some(first) = first_rows.get(&coder) {
                    // A repeated row of a wide table is one fault, however many coders it has.
                    if last_repeat.replace(&row.place) != Some(&row.place) {
                        let message = format!("the id `{id}` has already been answered at {}", first.place);
                        problems.push(Error::new(message).at(row.place.clone()));
                    }
                    continue;
                }
                first_rows.insert(coder, row);
                codes.by_coder[coder]
                    .extend(self.answer(columns, row, problems).map(|answer| (card, answer)));
            }
        }
        codes
    }

    fn reply(&self, question: &Question, json: &Json) -> Result<Reply> {
        self.values.reply(question, json).map_err(|error| suggest_alias(error, question, json))
    }

    /// What one row states in one coder's columns, with its faults noted.
    fn stated(&self, columns: &CoderColumns, row: &Row, problems: &mut Problems) -> Option<Answer> {
        let read = |question: &Question, field: &FieldPath| {
            // Where `final` is an object, other columns read its members.
            let json = field.get(&row.fields).filter(|json| !(json.is_object() && columns.is_lone_final()));
            self.reply(question, &json.unwrap_or_default())
                .map_err(|error| error.about(&format!("`{field}`: ")).at(row.place.clone()))
        };
        let replies: Vec<Result<Reply>> = self
            .codebook
            .questions
            .iter()
            .zip(&columns.values)
            .map(|(question, field)| read(question, field))
            .collect();
        let replies = if columns.is_lone_final() && replies.len() > 1 {
            problems.check(sole_fit(self.codebook, replies, &row.place))
        } else {
            let checked: Vec<Option<Reply>> =
                replies.into_iter().map(|reply| problems.check(reply)).collect();
            checked.into_iter().collect()
        };
        let mut notes =
            columns.notes.iter().filter_map(|field| field.get(&row.fields)).map(|note| readable(&note));
        let flagged = match &columns.flagged {
            Some(field) => problems.check(read(&Question::new("flagged", Kind::Flag), field))?,
            None => Reply::Missing,
        };
        Some(Answer {
            replies: replies?,
            note: notes.find(|note| !note.is_empty()).unwrap_or_default(),
            flagged: flagged == Reply::Given(Value::Flag(true)),
        })
    }

    /// A coder's answer to a card, or `None` where they gave none.
    fn answer(&self, columns: &CoderColumns, row: &Row, problems: &mut Problems) -> Option<Answer> {
        let mut stated = self.stated(columns, row, problems)?;
        let questions = &self.codebook.questions;
        for ((question, field), reply) in questions.iter().zip(&columns.values).zip(&mut stated.replies) {
            if question.kind == Kind::Flag
                && *reply == Reply::Missing
                && !self.optional_flags.contains(&(columns.sheet, field))
            {
                *reply = UNSET;
            }
        }
        let has_only_flags = questions.iter().all(|question| question.kind == Kind::Flag);
        let says_nothing = |reply: &Reply| *reply == Reply::Missing || (*reply == UNSET && !has_only_flags);
        if stated.replies.iter().all(says_nothing) && stated.note.is_empty() && !stated.flagged {
            return None;
        }
        let note_faults = |faults: Vec<(QuestionIndex, Error)>| {
            for (question, fault) in faults {
                problems.push(
                    fault.about(&format!("`{}`: ", columns.values[question.index()])).at(row.place.clone()),
                );
            }
        };
        self.codebook.accept(&stated, Gaps::Allowed).map_err(note_faults).ok()
    }
}

/// Where one coder's blanks are cards that they never had, another's blanks may be too.
fn refuse_mixed_blanks<'a>(
    codebook: &Codebook,
    columns: impl Iterator<Item = (&'a FieldPath, &'a FlagColumn<'a>)> + Clone,
) -> Result<()> {
    let with_gaps = columns.clone().filter(|(_, column)| column.spells_false && column.first_blank.is_some());
    let with_gaps: HashMap<usize, &FieldPath> =
        with_gaps.map(|(field, column)| (column.question, field)).collect();
    for (field, column) in columns.filter(|(_, column)| !column.spells_false) {
        if let (Some(other), Some(blank)) = (with_gaps.get(&column.question), column.first_blank) {
            let [no, none] = ["no", ""]
                .map(|to| shell_flag("--alias", format!("{}:={to}", codebook.questions[column.question].id)));
            return Err(Error::new(format!(
                "this blank in `{field}` may mean no, or no answer as it does in `{other}`"
            ))
            .at(blank.clone())
            .hint(format!("give {no} if blanks mean no, or {none} if they are no answer")));
        }
    }
    Ok(())
}

/// One `final` column beside several questions rules on the one question that has its value as an option.
fn sole_fit(codebook: &Codebook, replies: Vec<Result<Reply>>, place: &Place) -> Result<Vec<Reply>> {
    let is_blank = replies.iter().all(|reply| matches!(reply, Ok(Reply::Missing)));
    let as_option = |(reply, question): (Result<Reply>, &Question)| {
        if question.kind.has_options() { reply.unwrap_or_default() } else { Reply::default() }
    };
    let replies: Vec<Reply> = replies.into_iter().zip(&codebook.questions).map(as_option).collect();
    if is_blank || replies.iter().filter(|reply| **reply != Reply::Missing).count() == 1 {
        return Ok(replies);
    }
    let error = Error::new("the value of `final` is not an option of exactly one question").at(place.clone());
    Err(error.hint("give each question a column of its own, such as `final_mj`"))
}
