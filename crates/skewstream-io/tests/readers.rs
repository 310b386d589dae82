//! Files as people save them, against the values that they hold.

use skewstream::Result;
use skewstream::data::{Block, Kind, NO_CLASS, Source};
use skewstream::limits;
use skewstream::math::Rng;
use skewstream_io::write::{Field, FieldKind, Output, TableWriter};
use skewstream_io::{Format, Stream, StreamOptions};

/// Each row as text: its features, its class, and its weight unless that is 1. A gap is `?`.
fn rows(stream: &mut Stream) -> Result<Vec<String>> {
    let (mut block, mut rows) = (Block::default(), Vec::new());
    while stream.read(&mut block, 50).map(|()| !block.is_empty())? {
        let schema = stream.schema();
        for (row, label, weight) in block.rows().iter() {
            let cell = |feature: &skewstream::data::Feature| match (feature.kind, row.get(feature.kind, feature.index))
            {
                (_, value) if value.is_nan() => "?".to_owned(),
                (Kind::Numeric, value) => value.to_string(),
                (Kind::Nominal, code) => feature.categories.name(code as u32),
            };
            let mut cells: Vec<String> = schema.features().iter().map(cell).collect();
            cells.push(if label == NO_CLASS { "?".to_owned() } else { schema.classes.name(label) });
            cells.extend((weight != 1.0).then(|| weight.to_string()));
            rows.push(cells.join("|"));
        }
    }
    Ok(rows)
}

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Stream> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Stream::open(folder.path().join(name).to_str().unwrap(), &StreamOptions::default(), 1)
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<String>> {
    rows(&mut open(name, bytes)?)
}

#[test]
fn every_way_to_save_a_table_gives_its_values() {
    let clean = "amount,place,class\n1234.5,web,0\n2.25,shop,1\n,web,0\n-3,,1\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.to_owned(),
        clean.trim_end().to_owned(),
        clean.replace(',', "\t"),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', " | "),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        format!("Payments of May,,\n,,\n{}\n,,\n", clean.replace('\n', "\n\n")),
        format!("sep=;\n{}", clean.replace(',', ";")),
        clean.replace("web", "\"web\"").replace("1234.5", "\"1,234.5\""),
        clean.replace("\n,", "\nNA,").replace(",,", ",null,").replace("class", "CLASS"),
        clean.replace("shop,1", "shop,1.0").replace(",,1", ",, 1"),
        clean.replace("amount,place,class\n", ""),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let expected = ["1234.5|web|0", "2.25|shop|1", "?|web|0", "-3|?|1"];
        assert_eq!(read("a.csv", &bytes).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn identifiers_dates_and_free_text_are_left_out_with_a_note() {
    let line =
        |n: usize| format!("{n},2026-01-{:02} 10:00,call {n} was about a late order,{},{}\n", 1 + n % 28, n % 7, n % 2);
    let mut stream = open("a.csv", format!("id,at,note,x,class\n{}", (0..500).map(line).collect::<String>())).unwrap();
    assert_eq!(rows(&mut stream).unwrap()[499], "2|1");
    assert!(["id", "at", "note"].iter().all(|name| stream.notes().concat().contains(name)));
}

#[test]
fn a_serial_number_is_a_date_only_under_a_name_for_one() {
    assert_eq!(
        read("a.csv", "order_date,pay_to_date,class\n46023,46023,0\n46030.5,51000,1\n").unwrap(),
        ["46023|0", "51000|1"]
    );
}

#[test]
fn a_last_label_that_cannot_have_been_cut_off_is_read() {
    for text in [
        "class,x\nnone,1.5\nno,2.5",
        "x,class\n1.5,none\n2.5,\"no\"",
        "@relation r\n@attribute x real\n@attribute c {no,none}\n@data\n1.5,none\n2.5,no",
    ] {
        assert_eq!(read("a.txt", text).unwrap(), ["1.5|none", "2.5|no"], "{text}");
    }
}

#[test]
fn categories_stay_apart_and_their_number_is_bounded() {
    let latin = read("a.csv", b"town,class\ncaf\xe9,0\ncaf\xe8,0\ncaf\xe9,0\n").unwrap();
    assert!(latin[0] != latin[1] && latin[0] == latin[2]);
    let merchants: String = (0..60_000).map(|n| format!("m{},{}\n", n / 3, n % 2)).collect();
    let (mut stream, mut block) = (open("a.csv", format!("merchant,class\n{merchants}")).unwrap(), Block::default());
    let mut codes = Vec::new();
    while stream.read(&mut block, 1000).map(|()| !block.is_empty()).unwrap() {
        codes.extend(block.rows().iter().map(|(row, ..)| row.nominal()[0] as usize));
    }
    assert!(codes.chunks(3).all(|same| same[0] == same[1] && same[1] == same[2]));
    assert_eq!(codes.into_iter().max(), Some(limits::CATEGORIES + limits::HASHED_CATEGORIES - 1));
}

#[test]
fn categories_that_differ_in_letter_case_get_a_note() {
    let mut stream = open("a.csv", "place,class\nweb,Yes\nWeb,no\nweb,yes\n").unwrap();
    assert_eq!(rows(&mut stream).unwrap(), ["web|Yes", "Web|no", "web|Yes"]);
    assert_eq!(stream.notes(), ["column `place` has both `web` and `Web`, which count as two categories"]);
}

#[test]
fn spellings_of_one_category_or_class_are_one() {
    let text = format!("shop_id,class\n{}", "17,True\n17.0,1\n4,0\n4.0,FALSE\n".repeat(5));
    assert_eq!(read("a.csv", text).unwrap()[..4], ["17|True", "17|True", "4|0", "4|0"]);
}

#[test]
fn pythons_nan_in_json_is_missing() {
    let lines = r#"{"a": 1.5, "b": "x", "class": 0}
{"a": NaN, "b": "\"NaN", "class": 1}
{"a": -Infinity, "b": "x", "class": 0}"#;
    assert_eq!(read("a.jsonl", lines).unwrap(), ["1.5|x|0", "?|\"NaN|1", "?|x|0"]);
}

#[test]
fn arff_is_read_in_full() {
    assert_eq!(
        read("a.arff", "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n\n1.5,x,\n").unwrap(),
        ["1.5|x"]
    );
    let file = r#"% A comment
@RELATION 'a b'
@ATTRIBUTE 'the size' REAL
@attribute when date "yyyy-MM-dd"
@attribute kind {plain, 'it\'s, so', "?"} % another
@attribute class {no,yes}
@DATA
1e2, 2020-01-01, 'it\'s, so', yes
?,?,"?",no,{2.5}
{0 7, 3 yes}
{}
3,?,?,? % no label
"#;
    let expected = ["100|it's, so|yes", "?|?|no|2.5", "7|plain|yes", "0|plain|no", "3|?|?|0"];
    assert_eq!(read("a.arff", file).unwrap(), expected);
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    let arff = |rows: &str| format!("@relation r\n@attribute a numeric\n@attribute c {{x,y}}\n@data\n{rows}");
    let late_text = format!("a,class\n{}ten,1\n", "1,0\n2,1\n".repeat(3000));
    let continuous = (0..500).map(|n| format!("1,{n}.37\n")).collect::<String>();
    let grouped = format!("amount;class\n{}", "125;0\n1.034;1\n".repeat(20));
    for (name, text, causes) in [
        ("a.arff", arff("1,x\n2,z\n"), ["a.arff, line 6", "`z`"]),
        ("a.arff", arff("1,x\n2\n"), ["a.arff, line 6", "2"]),
        ("a.arff", "@relation r\n@attribute bag relational\n".to_owned(), ["a.arff, line 2", "relational"]),
        ("a.csv", late_text, ["a.csv, line 6002", "--nominal"]),
        ("a.csv", "id,a,class\np1,2.5,1\np2,3.5,0\np3,1.5,1\nTotal,7.5,2\n".to_owned(), ["line 5", "totals"]),
        ("a.csv", "a,class\n2.5,True\n3.5,False\n1.5,Fa".to_owned(), ["line 4", "`False` cut off"]),
        ("a.csv", continuous, ["label", "continuous"]),
        ("a.csv", grouped, ["`amount`", "--decimal comma"]),
        ("a.jsonl", "{\"a\":1,\"class\":0}\n{\"a\":".to_owned(), ["a.jsonl, line 2", "JSON"]),
    ] {
        let message = read(name, text).unwrap_err().to_string();
        assert!(causes.iter().all(|cause| message.contains(cause)), "{message}");
    }
}

#[test]
fn what_is_written_is_read_back() {
    let names = ["plain", "a, b", "say \"hi\"", "it's", "naïve", "back\\slash", "50% {x}", "two\nlines"];
    let category = || FieldKind::Category(names.map(str::to_owned).to_vec());
    let columns =
        [("x".to_owned(), FieldKind::Number), ("a kind".to_owned(), category()), ("class".to_owned(), category())];
    let folder = tempfile::tempdir().unwrap();
    for (seed, ending) in ["csv", "tsv", "arff", "jsonl", "parquet", "csv.gz", "arff.zst"].into_iter().enumerate() {
        let (path, mut rng) = (folder.path().join(format!("a.{ending}")), Rng::new(seed as u64));
        let (output, format) = (Output::create(&path, []).unwrap(), Format::of_path(&path).unwrap());
        let (mut writer, mut expected) = (TableWriter::new(output, format, "a", &columns).unwrap(), Vec::new());
        for row in 0..500 {
            let x = if row % 50 == 49 { f64::NAN } else { rng.normal() * 10f64.powi(rng.below(60) as i32 - 30) };
            let [kind, class] = [(); 2].map(|()| names[rng.below(names.len())]);
            writer.row([Field::Number(x), Field::Text(kind), Field::Text(class)]).unwrap();
            expected.push(format!("{}|{kind}|{class}", x.to_string().replace("NaN", "?")));
        }
        writer.finish().unwrap();
        let mut stream = Stream::open(path.to_str().unwrap(), &StreamOptions::default(), 1).unwrap();
        assert_eq!(rows(&mut stream).unwrap(), expected, "{ending}");
    }
}
