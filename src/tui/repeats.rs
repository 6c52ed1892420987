//! Tells a doubled or held key from one that is pressed again on purpose.
//!
//! Most terminals send the same bytes for both, so only time tells them apart. A held key comes
//! once, again after a delay of up to a second, and then many times a second. That first repeat can
//! come just when a fast coder's next key would. What gives it away is the run that follows it.

use std::time::{Duration, Instant};

use super::keys::{Action, Scroll};

/// The same key again within this time is a slip or a repeat.
const DOUBLED: Duration = Duration::from_millis(350);
/// The longest that a keyboard waits before it repeats a held key.
const FIRST_REPEAT: Duration = Duration::from_millis(1100);
/// The longest between a held key's later repeats.
pub const REPEAT_INTERVAL: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Repeats {
    last: Option<(Action, Instant)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Deliberate,
    /// Deliberate, unless a run of the same key follows.
    PerhapsHeld,
    Repeated,
}

/// When a key came, as far as is known.
#[derive(Clone, Copy)]
pub enum Arrived {
    /// It was waiting to be read before the last key's effect was on the screen.
    Early,
    JustNow,
}

impl Repeats {
    pub fn judge(&mut self, action: &Action, arrived: Arrived, now: Instant) -> Press {
        // A hand on the wheel does not lift a finger from a key.
        if matches!(action, Action::Scroll(Scroll::Wheel(_))) {
            return Press::Deliberate;
        }
        let Some((last, then)) = self.last.replace((action.clone(), now)) else { return Press::Deliberate };
        let is_click = matches!((&last, action), (Action::Click(_), Action::Click(_)));
        match (now - then, arrived) {
            _ if last != *action && !is_click => Press::Deliberate,
            (_, Arrived::Early) => Press::Repeated,
            (gap, _) if gap < DOUBLED => Press::Repeated,
            (gap, _) if gap < FIRST_REPEAT && !is_click => Press::PerhapsHeld,
            _ => Press::Deliberate,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_key_soon_after_is_in_doubt() {
        let presses = [
            ('b', 0, Press::Deliberate),
            ('b', 200, Press::Repeated),
            ('b', 700, Press::PerhapsHeld),
            ('f', 701, Press::Deliberate),
            ('f', 2000, Press::Deliberate),
        ];
        let (mut repeats, start) = (Repeats::default(), Instant::now());
        for (key, time, press) in presses {
            let now = start + Duration::from_millis(time);
            assert_eq!(repeats.judge(&Action::Char(key), Arrived::JustNow, now), press, "{time}");
        }
        // It waited out a slow disk, so it was pressed before the next card could be seen.
        let late = start + Duration::from_secs(9);
        assert_eq!(repeats.judge(&Action::Char('f'), Arrived::Early, late), Press::Repeated);
    }
}
