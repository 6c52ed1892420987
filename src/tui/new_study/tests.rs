use std::path::Path;

use proptest::prelude::*;

use super::{Form, FormEffect};
use crate::codebook::Codebook;
use crate::population::Source;
use crate::text::Result;
use crate::tui::harness::{self, Harness};
use crate::workflow::draw::{prepare, survey};

/// Whatever path is chosen, this is what is read.
fn population() -> Vec<Source> {
    let rows = (1..=40).map(|row| format!("{row},text 界\x1b {row},{},{}\n", ["a", "b"][row % 2], row * 3));
    vec![Source::memory("rows.csv", format!("n,body,label,units\n{}", rows.collect::<String>()))]
}

fn try_perform(form: &mut Form, effect: FormEffect) -> Result<()> {
    match effect {
        FormEffect::Survey(file) => {
            form.surveyed(file, survey(&population(), &form.request.plan.reading, &|_, _| ()), "out".into())
        }
        FormEffect::Load(questions) => form.set_codebook(questions.load()?, questions),
        FormEffect::Preview | FormEffect::Draw { .. } => {
            let request =
                crate::workflow::draw::DrawRequest { population: population(), ..form.request.clone() };
            form.preview(prepare(&request, &|_, _| ())?);
        }
        _ => {}
    }
    Ok(())
}

fn open() -> Harness<Form, impl FnMut(&mut Form, FormEffect)> {
    let form = Form::new(vec![("steps", Codebook::load(Path::new("steps")).unwrap())], 5);
    let mut screen = Harness::new(form, |form: &mut Form, effect| {
        try_perform(form, effect).unwrap_or_else(|error| form.refused(error))
    });
    screen.keys("rows.csv\n");
    screen
}

#[test]
fn the_form_amounts_to_a_command_line() {
    let mut screen = open();
    screen.keys("kind=a,b\nbody\n⎋↓←←").shows("20 cards: a margin of up to ±15.5 points");
    screen.keys("↓n\n⎋↓\n\n↑units\n↓label\n↓n>2\nann,bob\n");
    let words = shlex::split(&screen.host.screen.request.command_line()).unwrap().join(" ");
    let flags =
        "-n 20 --id n --weight units --rule kind=label --show body --where n>2 --seed 5 --coders ann,bob";
    assert_eq!(words, format!("blindcode draw rows.csv --ask kind=a,b --out out {flags}"));
}

#[test]
fn the_form_refuses_what_the_command_line_does() {
    open().keys("a,b\nbody\n⎋↓↓↓↓↓↓↓↓↓↓--separator §\n").shows("one punctuation mark");
}

#[test]
fn drawing_too_soon_points_at_the_row_that_is_lacking() {
    open().keys("a,b\n\x04").shows("Cards show first").shows("▸ Cards show");
}

#[test]
fn the_preview_is_the_coding_screen_and_refuses_to_show_the_rule() {
    let mut screen = open();
    screen.keys("a,b\nbody\n⎋↓10\n\x10").shows("text 界␛").shows("card 1 of 1").keys("⎋").shows("New study");
    screen.keys("↓↓↓body\n\x10").shows("would show the rule");
}

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn any_keys_at_any_size_leave_a_clean_screen(events in harness::events("\n\n↓↓↓1=a\x10\x06")) {
        open().keys("a,b\nbody\n⎋↓10\n").endure(&events);
    }
}
