use proptest::prelude::*;

use super::Waiting;
use crate::text::Error;
use crate::tui::harness::{self, HOSTILE, Harness};

proptest! {
    #![proptest_config(harness::config())]

    #[test]
    fn any_keys_at_any_size_leave_a_clean_screen(events in harness::events("cb\n")) {
        let waiting = Waiting::new(HOSTILE.as_ref(), None, harness::status(false));
        Harness::new(waiting, |waiting: &mut Waiting, _| waiting.refused(Error::new(HOSTILE))).endure(&events);
    }
}
