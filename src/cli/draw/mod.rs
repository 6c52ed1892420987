//! `blindcode draw`.

pub mod flags;
pub mod summary;

use std::path::PathBuf;

use super::reading::with_progress;
use crate::population::Source;
use crate::text::Result;
use crate::workflow::draw::{DrawRequest, Questions, draw};

const EXAMPLES: &str = "\
Examples:
  blindcode draw steps.jsonl --codebook steps --weight units --rule class=rule -n 160 --out study
  blindcode draw alarms.csv --codebook alarms --strata det --quota D5=all -n 30 --out alarms
  blindcode draw runs.json --ask 'verdict=real,blip,false' --show title,log --every 9 --out quick

A FIELD is a column or a dotted path. The population streams past, and about 70 bytes are kept for
each row.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// JSON Lines, JSON, CSV, TSV, Parquet or a workbook; a folder of text files or Parquet shards; `-` for stdin
    #[arg(value_name = "POPULATION", required = true)]
    population: Vec<PathBuf>,
    /// A bundled codebook (steps, alarms, tickets, ci-attempts) or a TOML file
    #[arg(long, value_name = "NAME|FILE", required_unless_present = "ask")]
    codebook: Option<PathBuf>,
    /// A question and its options, in place of a codebook (repeat)
    #[arg(long, value_name = "ID=A,B,...", conflicts_with = "codebook")]
    ask: Vec<String>,
    /// The new study's folder
    #[arg(long, value_name = "STUDY")]
    out: PathBuf,
    #[command(flatten)]
    flags: flags::DrawFlags,
}

impl Args {
    fn request(self) -> DrawRequest {
        let coders = self.flags.coders.clone();
        let overlap = self.flags.overlap;
        let (plan, lists) = self.flags.parts();
        let population = self.population.into_iter().map(Source::Path).collect();
        let codebook = self.codebook.map_or(Questions::Asked(self.ask), Questions::Codebook);
        DrawRequest { population, codebook, out: self.out, plan, lists, coders, overlap }
    }
}

pub fn run(args: Args) -> Result<()> {
    let request = args.request();
    summary::print(&with_progress(|progress| draw(&request, progress))?)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Draw {
        #[command(flatten)]
        args: Args,
    }

    fn request(line: &str) -> DrawRequest {
        Draw::try_parse_from(shlex::split(line).unwrap().into_iter().skip(1)).unwrap().args.request()
    }

    #[test]
    fn a_requests_command_line_makes_the_same_request() {
        for line in [
            "blindcode draw 'my file.csv' - --ask 'v=a b,c' --out s --every 9 --id run,n --show a,b.c \
             --where 'n>=3' --file-order --start 0.37 --separator tab --decimal comma --coders a,b --overlap 30",
            "blindcode draw p --codebook steps --out s --margin 2.5 --quota=-x=all --design pps --weight w \
             --strata k,l --rule class=r --alias 'n/a=' --attach-later --group g --order-by t,u --seed 4 \
             --join run=j --join k --exclude e --ids i --rows a.b --sheet 2 --input-format json \
             --encoding gbk --date-order dmy --header-line 3 --quoting none --short-rows --jq '.a | .b'",
        ] {
            let first = request(line);
            assert_eq!(format!("{:?}", request(&first.command_line())), format!("{first:?}"));
        }
    }
}
