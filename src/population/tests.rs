//! Files as people save them. Chunks are tiny under test, so these rows straddle them.

use std::io::Write;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::text::{FieldPath, Place, Result};

fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Value> {
    let table = read_table(&Source::memory(name, bytes), options)?;
    Ok(table.rows.into_iter().map(|row| row.fields).collect())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    read_with(name, bytes, &ReadOptions::default()).unwrap()
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read_with(name, bytes, &ReadOptions::default()).unwrap_err().brief()
}

fn two_rows() -> Value {
    json!([{"id": "a", "n": "1,5", "text": "é \"q\""}, {"id": "b", "text": "x"}])
}

const CLEAN: &str = "id,n,text\na,\"1,5\",\"é \"\"q\"\"\"\nb,,x\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        CLEAN,
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &format!("\u{feff}{CLEAN},,\n  \n\n"),
        &format!("Weekly export, all teams\nMade,today\n\n{CLEAN}"),
        "sep=;\nid;n;text\na;1,5;é \"q\"\nb;;x",
        "id;n;text;\na;1,5;é \"q\";\n;;;\nb;;x;\n",
        "id\tn\ttext\na\t1,5\té \"q\"\nb\t\tx\n",
        "id , n, text\na, \"1,5\" , é \"q\"\nb, , x\n",
    ] {
        assert_eq!(read("t.csv", text), two_rows(), "{text:?}");
    }
}

#[test]
fn encodings_and_compression_are_undone() {
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&utf16).unwrap();
    for bytes in [gzip.finish().unwrap(), zstd::encode_all(CLEAN.as_bytes(), 1).unwrap(), utf16] {
        assert_eq!(read("t", bytes), two_rows());
    }
    let latin = encoding_rs::WINDOWS_1252.encode(CLEAN).0;
    let refused = refusal("t.csv", &latin);
    assert!(refused.starts_with("t.csv:2: this is not UTF-8") && refused.contains("--encoding"), "{refused}");
    let options = ReadOptions { encoding: Some("latin-1".into()), ..ReadOptions::default() };
    assert_eq!(read_with("t.csv", &latin, &options).unwrap(), two_rows());
}

#[test]
fn only_an_empty_cell_is_missing() {
    let row = json!([{"a": "NA", "b": "None", "c": "null", "d": "false", "f": "007"}]);
    assert_eq!(read("t.csv", "a,b,c,d,e,f\nNA,None,null,false,,007\n"), row);
    let table =
        read_table(&Source::memory("t.csv", "card,mj,note\nk-1,,\n"), &ReadOptions::default()).unwrap();
    assert_eq!(table.columns, ["card", "mj", "note"]);
}

#[test]
fn repeated_headers_make_a_list() {
    let rows = json!([{"key": "A-1", "Labels": ["ui", "bug"]}, {"key": "A-2"}]);
    assert_eq!(read("jira.csv", "key,Labels,Labels,Labels\nA-1,ui,,bug\nA-2,,,\n"), rows);
}

#[test]
fn a_quote_that_never_closes_is_refused_with_its_line() {
    assert!(refusal("t.csv", "id,text\n1,a\n2,\"open\n3,c\n").starts_with("t.csv:3: a quote"));
    assert!(refusal("t.csv", "id,text\n1,a\n2,\"open\n3,\"c\"\n4,d\n").starts_with("t.csv:3: a quote"));
    assert!(
        refusal("t.csv", "id,text\n1,a\n2,b,c\n3,d\n4,e\n").starts_with("t.csv:3: this row has more cells")
    );
}

#[test]
fn a_stray_quote_is_text() {
    let rows = json!([{"id": "1", "text": "5\" disk"}, {"id": "2", "text": "\"Hi\" she said"}, {"id": "3", "text": "8\""}]);
    assert_eq!(read("t.csv", "id,text\n1,5\" disk\n2,\"Hi\" she said\n3,8\"\n"), rows);
}

#[test]
fn json_rows_are_found_in_every_layout() {
    let rows = json!([{"id": 1, "t": "]}\\"}, {"id": 2}]);
    let [a, b] = [&rows[0], &rows[1]];
    for text in
        [format!("{a}\n\n{b}"), format!("{a:#}\r\n{b:#}\r\n"), format!("{rows:#}"), format!("[{a}][{b}]")]
    {
        assert_eq!(read("t.txt", &text), rows, "{text}");
    }
    let options = ReadOptions { rows: Some("data.Runs".into()), ..ReadOptions::default() };
    let page = |row| json!({"total": 2, "other": [{"id": 9}], "data": {"runs": [row], "more": null}});
    for text in [format!("{}{}", page(a), page(b)), json!([page(a), page(b)]).to_string()] {
        assert_eq!(read_with("t.json", text, &options).unwrap(), rows);
    }
    assert!(read_with("t.json", "{\"dta\": 1}", &options).unwrap_err().brief().contains("found no rows at"));
}

#[test]
fn broken_json_is_refused_with_its_line() {
    assert!(refusal("t.jsonl", "{\"a\":1}\n\n{\"a\":}\n").starts_with("t.jsonl:3: this is not valid JSON"));
    assert!(refusal("t.jsonl", "{\"a\":1}\n[1]\n").starts_with("t.jsonl:2: expected a row"));
    assert!(refusal("t.json", "[\n{\"a\":1},\n{\"a\":").starts_with("t.json:3: the JSON stops"));
    assert!(refusal("t.json", "[\n{\"a\":1}\n{\"a\":2}]").starts_with("t.json:3: this is not valid JSON"));
    let deep = format!("{{\"a\":{}{}}}", "[".repeat(100), "]".repeat(100));
    assert!(refusal("t.jsonl", deep).contains("nested more than 100 deep"));
}

#[test]
fn half_an_emoji_and_pythons_nan_are_read() {
    let text = r#"{"t": "\ud83d \ud83d\ude00 \\ud83d NaN", "n": NaN}"#;
    assert_eq!(read("t.jsonl", text), json!([{"t": "\u{fffd} 😀 \\ud83d NaN", "n": null}]));
}

#[test]
fn a_sheet_is_read_below_its_title() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "Read me first.").unwrap();
    let sheet = workbook.add_worksheet();
    let day = rust_xlsxwriter::ExcelDateTime::from_ymd(2024, 3, 14).unwrap();
    let format = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    sheet.write(0, 1, "Alarms").unwrap().write_row(2, 1, ["id", "units", "day"]).unwrap();
    sheet.write_row(4, 1, [12.0, 1.234]).unwrap().write_with_format(4, 3, &day, &format).unwrap();
    let source = Source::memory("t.xlsx", workbook.save_to_buffer().unwrap());
    let [row] = &read_table(&source, &ReadOptions::default()).unwrap().rows[..] else { panic!("one row") };
    assert_eq!(json!(row.fields), json!({"id": 12, "units": 1.234, "day": "2024-03-14"}));
    assert_eq!(row.place.to_string(), "t.xlsx:5");
}

#[test]
fn a_folder_gives_one_row_a_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("b.md", "two\n"), ("a.txt", "one"), (".DS_Store", "")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let rows = read_table(&Source::path(folder.path()), &ReadOptions::default()).unwrap().rows;
    let fields: Value = rows.into_iter().map(|row| row.fields).collect();
    assert_eq!(fields, json!([{"id": "a", "text": "one"}, {"id": "b", "text": "two\n"}]));
}

/// Each row's value for `field` as a scan takes it, which must be what the whole row gives.
fn scanned(source: &Source, field: &FieldPath) -> Result<Vec<Option<String>>> {
    let mut wanted = WantedFields::default();
    let mut values = Vec::new();
    let slot = wanted.add(field);
    let population = Population::open(std::slice::from_ref(source), &ReadOptions::default(), &|_, _| ())?;
    let visit = |part: &mut Vec<_>, record: &ScannedRow| {
        part.push(record.cell(slot).map(|cell| cell.text.into_owned()));
        Ok(())
    };
    let index = population.scan(&wanted, &|_, _| (), visit, |part| {
        values.extend(part);
        Ok(())
    })?;
    let fetched = population.fetch(&index, 0..index.rows(), &Needed::All)?;
    assert_eq!(values, fetched.values().map(|row| field.text(&row.fields)).collect::<Vec<_>>());
    Ok(values)
}

/// A workbook whose one sheet is this XML, and whose style 1 is a date.
fn workbook_with(sheet: &str) -> Vec<u8> {
    let link = |kind, target| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels/.rels", &*link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", &link("worksheet", "sheet.xml")),
        ("xl/workbook.xml", r#"<workbook><sheets><sheet name="s" r:id="r"/></sheets></workbook>"#),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
        ),
        ("xl/sheet.xml", sheet),
    ] {
        let stored =
            zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_that_declares_a_huge_size_is_refused_unread() {
    let sheet = r#"<worksheet><sheetData><row><c><v>1</v></c></row><row><c s="1"><v>2</v></c></row></sheetData></worksheet>"#;
    let mut bytes = workbook_with(sheet);
    assert_eq!(read("t.xlsx", &bytes), json!([{"1": "1900-01-02"}]));
    // A part's unpacked size is 24 bytes into its entry in the archive's directory.
    let entry = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
    bytes[entry + 24..][..4].copy_from_slice(&(1_u32 << 31).to_le_bytes());
    assert!(refusal("t.xlsx", bytes).contains("unpacks to 1 GiB or more"));
}

/// Sound files of each kind, with some bytes replaced.
fn damaged() -> impl Strategy<Value = Vec<u8>> {
    let row = r#"{"A": {"b": [1E2, "\ud83d"]}, "a": null, "a.b": -1.5e3, "n": NaN, "\u0061": " é "}"#;
    let sound = [
        CLEAN.replace("text", "a").repeat(4),
        "title\n\nA;a;a;a.b\n1;\" \";\"x\r\ny\";4\n1;;;\n".to_owned(),
        format!("{row}\n").repeat(3),
        format!("[{row},\n{row}]"),
        r#"{"a":{"b":true}}"#.repeat(20),
    ];
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"\"\\,;:\n\r {}[]a1"[..])];
    let edits =
        prop::collection::vec((any::<prop::sample::Index>(), prop::collection::vec(byte, 0..3)), 0..4);
    (prop::sample::select(sound.to_vec()), edits).prop_map(|(text, edits)| {
        let mut bytes = text.into_bytes();
        for (at, new) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..=at, new);
        }
        bytes
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_scan_and_a_full_read_agree_on_any_bytes(
        bytes in prop_oneof![9 => damaged(), 1 => prop::collection::vec(any::<u8>(), 0..300)],
        field in prop::sample::select(&["a", "A", "a.b", "n"][..]),
    ) {
        let source = Source::memory("t", &bytes);
        let field = FieldPath::from(field);
        let whole = read_table(&source, &ReadOptions::default());
        let whole = whole.map(|table| table.rows.iter().map(|row| field.text(&row.fields)).collect());
        prop_assert_eq!(scanned(&source, &field).map_err(|error| error.brief()), whole.map_err(|error| error.brief()));
    }

    #[test]
    fn a_path_to_rows_is_followed_only_through_valid_json(bytes in damaged()) {
        let bytes = [b"{\"x\": ", &bytes[..], b", \"rows\": [{}]}"].concat();
        let options = ReadOptions { rows: Some("rows".into()), ..ReadOptions::default() };
        if str::from_utf8(&bytes).is_ok_and(|text| parse_json(text, &Place::file("t.json")).is_ok()) {
            prop_assert_eq!(read_with("t.json", &bytes, &options).unwrap(), json!([{}]));
        } else if str::from_utf8(&bytes).is_ok() {
            prop_assert!(read_with("t.json", &bytes, &options).is_err());
        }
    }

    #[test]
    fn no_sheet_upsets_the_workbook_reader(
        cells in prop::collection::vec(("[A-C]|XFD|ZZZZ", "[1-4]|0|1048577", "n|s|b|e|d|str", "[01]", "-?[0-9]{0,12}(e300)?|x"), 0..8),
    ) {
        let cell = |(column, row, kind, style, value): &(String, String, String, String, String)| {
            format!(r#"<row r="{row}"><c r="{column}{row}" t="{kind}" s="{style}"><v>{value}</v></c></row>"#)
        };
        let sheet = format!("<worksheet><sheetData>{}</sheetData></worksheet>", cells.iter().map(cell).collect::<String>());
        if let Ok(table) = read_table(&Source::memory("t.xlsx", workbook_with(&sheet)), &ReadOptions::default()) {
            prop_assert!(table.rows.len() < cells.len().max(1));
        }
    }

    #[test]
    fn no_transcript_upsets_the_reader_of_steps(
        lines in prop::collection::vec(("user|assistant|other", "[ab]", "text|thinking|tool_use|tool_result|image", "null|5|\"a\"|\\[\\[\\]\\]|\\{\\}"), 1..8),
    ) {
        let line = |(kind, id, block, value): &(String, String, String, String)| {
            let value: Value = serde_json::from_str(value).unwrap();
            let block = json!({"type": block, "id": value, "tool_use_id": value, "text": value, "content": value, "source": value});
            json!({"type": kind, "message": {"id": id, "model": "opus", "content": [block, value]}}).to_string() + "\n"
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, lines.iter().map(line).collect::<String>()).unwrap();
        let ids: foldhash::HashSet<_> = lines.iter().filter(|line| line.0 == "assistant").map(|line| &line.1).collect();
        let steps = Steps::read(&[file.path().into()], &ReadOptions::default(), RowUnit::Step, &TokenWeights::load(None).unwrap(), &|_, _| ());
        prop_assert_eq!(steps.map_or(0, |steps| steps.counts.steps), ids.len());
    }

    #[test]
    fn no_text_upsets_the_readers_of_numbers_dates_and_conditions(
        text in "([0-9]{1,45}|[-+.,:/ eETZ=<!é²−]|Mar|pm|GMT){0,12}",
    ) {
        if let Ok(number) = parse_number(&text, None) {
            prop_assert!(number.to_f64().is_finite() && number.cmp(&number).is_eq());
            prop_assert!(number.billionths() != Some(0) || number.to_f64() == 0.0);
        }
        let cell = Cell { text: text.as_str().into(), typed: false };
        let filter = Filter::parse(&format!("a= {text}"), &ReadOptions::default());
        if let (Ok(filter), true) = (filter, text.trim() == text) {
            prop_assert!(filter.keeps(Some(&cell)).unwrap());
        }
    }

    #[test]
    fn what_the_csv_crate_writes_is_read_back(cells in prop::collection::vec("x[a\",;\n\r é]{0,90}x", 3..30)) {
        let mut writer = csv::Writer::from_writer(b"a,b,c\n".to_vec());
        cells.chunks_exact(3).for_each(|row| writer.write_record(row).unwrap());
        let expected: Value = cells.chunks_exact(3).map(|row| json!({"a": row[0], "b": row[1], "c": row[2]})).collect();
        prop_assert_eq!(read("t.csv", writer.into_inner().unwrap()), expected);
    }
}
