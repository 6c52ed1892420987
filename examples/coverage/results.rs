//! Coverage and width, by kind of estimate and by setting.

use std::collections::BTreeMap;

use blindcode::stats::Figure;
use indexmap::IndexMap;

/// What is estimated, and the coverage that its intervals must reach.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A share, total, recall or difference.
    Share(&'static str),
    Mean(&'static str),
    Agreement(&'static str),
}

impl Kind {
    fn target(self) -> f64 {
        match self {
            Self::Share(_) => 0.93,
            Self::Mean(_) | Self::Agreement(_) => 0.90,
        }
    }

    fn name(self) -> &'static str {
        let (Self::Share(name) | Self::Mean(name) | Self::Agreement(name)) = self;
        name
    }
}

/// One kind of estimate on one population at one sample size, over many replicates.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    values: f64,
    intervals: f64,
    wrong: f64,
    widths: f64,
}

impl Cell {
    pub fn add(&mut self, figure: Figure, truth: f64) {
        self.values += f64::from(figure.value().is_some());
        if let Some(interval) = figure.interval() {
            self.intervals += 1.0;
            self.wrong += f64::from(truth < interval.low - 1e-9 || interval.high + 1e-9 < truth);
            self.widths += interval.width();
        }
    }

    /// An interval that is withheld misleads nobody, so it is counted apart and not as wrong.
    fn coverage(&self) -> f64 {
        1.0 - self.wrong / self.values
    }

    pub fn width(&self) -> f64 {
        self.widths / self.intervals
    }

    /// How many Monte Carlo standard errors its coverage lies above `target`.
    fn lead_over(&self, target: f64) -> f64 {
        (self.coverage() - target) / (target * (1.0 - target) / self.values).sqrt()
    }

    fn misses(&self, kind: Kind) -> bool {
        self.lead_over(kind.target()) < -2.0
    }
}

/// Cells by the kind of estimate and the design, and then by the setting.
#[derive(Default)]
pub struct Results(BTreeMap<(Kind, &'static str), IndexMap<String, Cell>>);

impl Results {
    pub fn add(&mut self, kind: Kind, design: &'static str, setting: &str, figure: Figure, truth: f64) {
        let cells = self.0.entry((kind, design)).or_default();
        match cells.get_mut(setting) {
            Some(cell) => cell.add(figure, truth),
            None => cells.entry(setting.to_owned()).or_default().add(figure, truth),
        }
    }

    /// Takes in the results of other settings.
    pub fn merge(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(kind, cells)| self.0.entry(kind).or_default().extend(cells));
        self
    }

    pub fn missed(&self) -> usize {
        self.0.iter().map(|(&(kind, _), cells)| cells.values().filter(|cell| cell.misses(kind)).count()).sum()
    }

    pub fn print(&self, every_cell: bool) {
        println!("| Estimate | Design | Cells | Median | Worst | Width | Withheld | Worst where |");
        println!("|---|---|---:|---:|---:|---:|---:|---|");
        for (&(kind, design), cells) in &self.0 {
            let sum = |part: fn(&Cell) -> f64| cells.values().map(part).sum::<f64>();
            let withheld = 100.0 * (1.0 - sum(|cell| cell.intervals) / sum(|cell| cell.values));
            let mut cells: Vec<(&String, &Cell)> =
                cells.iter().filter(|(_, cell)| cell.intervals > 0.0).collect();
            cells.sort_by(|a, b| a.1.lead_over(kind.target()).total_cmp(&b.1.lead_over(kind.target())));
            let Some((setting, worst)) = cells.first() else { continue };
            let median = |of: fn(&Cell) -> f64| {
                let mut values: Vec<f64> = cells.iter().map(|(_, cell)| of(cell)).collect();
                values.sort_by(f64::total_cmp);
                values[values.len() / 2]
            };
            let missed = cells.iter().filter(|(_, cell)| cell.misses(kind)).count();
            let verdict = if missed > 0 { format!("; MISSED in {missed}") } else { String::new() };
            println!(
                "| {} | {design} | {} | {:.1}% | {:.1}% | {:.3} | {withheld:.0}% | {setting}{verdict} |",
                kind.name(),
                cells.len(),
                100.0 * median(Cell::coverage),
                100.0 * worst.coverage(),
                median(Cell::width),
            );
            for (setting, cell) in cells.iter().take(if every_cell { usize::MAX } else { 0 }) {
                let coverage = 100.0 * cell.coverage();
                println!(
                    "| | | | | {coverage:.1}% | {:.3} | | {setting}; {} intervals |",
                    cell.width(),
                    cell.intervals
                );
            }
        }
        let cells: usize = self.0.values().map(IndexMap::len).sum();
        println!("\n{} of {cells} cells miss their target.", self.missed());
    }
}
