use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;

use super::{Effect, ReportScreen};
use crate::analysis::{Report, Request};
use crate::present::Format;
use crate::study::Revealed;
use crate::text::Error;
use crate::tui::harness::{self, Harness};

static REVEALED: LazyLock<Revealed> = LazyLock::new(|| {
    let mut revealed = harness::revealed();
    revealed.key.iter_mut().for_each(|entry| entry.stratum.clear());
    revealed
});
static REPORT: LazyLock<Report> = LazyLock::new(|| Report::new(&REVEALED, &Request::default()).unwrap());

fn screen() -> ReportScreen {
    ReportScreen::new(REPORT.clone(), &REVEALED, Path::new("study"))
}

#[test]
fn saving_suggests_a_file_in_the_study_and_follows_the_ending_of_another() {
    let mut asked = Vec::new();
    let perform = |screen: &mut ReportScreen, effect| {
        if let Effect::Save { path, format, .. } = effect {
            asked.push((path.clone(), format));
            screen.saved(Ok(path));
        }
    };
    Harness::new(screen(), perform)
        .shows("4 disagreements to rule on")
        .keys("s\n\nshout.csv\n")
        .shows("Saved out.csv");
    assert_eq!(
        asked,
        [(Path::new("study").join("report.html"), Format::Html), ("out.csv".into(), Format::Csv)]
    );
}

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn any_keys_at_any_size_leave_a_clean_screen(events in harness::events("sdbh\n")) {
        let perform = |screen: &mut ReportScreen, effect| match effect {
            Effect::Save { path, format, may_replace: false } => screen.confirm(path, format),
            _ => screen.saved(Err(Error::new(harness::HOSTILE))),
        };
        Harness::new(screen(), perform).endure(&events);
    }
}
