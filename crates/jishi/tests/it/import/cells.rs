//! A cell is what the sheet shows, or is refused with its true cause.

use std::io::{Cursor, Read, Write};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{assert_refused, import_file, members, shops};
use crate::harness::{World, each};

/// 1990-01-02, as Excel counts days.
pub const A_DAY: f64 = 32_875.0;

pub fn workbook(header: &[&str], fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    fill(book.add_worksheet().write_row(0, 0, header.iter().copied()).unwrap());
    book.save_to_buffer().unwrap()
}

pub fn format(code: &str) -> Format {
    Format::new().set_num_format(code)
}

/// As another program would have saved it.
fn rewritten(book: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut source = ZipArchive::new(Cursor::new(book)).unwrap();
    let mut target = ZipWriter::new(Cursor::new(Vec::new()));
    let mut has_changed = false;
    for index in 0..source.len() {
        let mut part = source.by_index(index).unwrap();
        let mut xml = String::new();
        part.read_to_string(&mut xml).unwrap();
        has_changed |= xml.contains(old);
        target.start_file(part.name().unwrap(), SimpleFileOptions::default()).unwrap();
        target.write_all(xml.replace(old, new).as_bytes()).unwrap();
    }
    assert!(has_changed, "{old}");
    target.finish().unwrap().into_inner()
}

async fn a_column_of_text_takes_what_the_sheet_shows(world: &World) {
    let built_in = |id| Format::new().set_num_format_index(id);
    let cases = [
        (9.5 / 24.0, format("h:mm"), "9:30"),
        (1.0, format("[h]:mm"), "24:00"),
        (0.875, format("h:mm AM/PM"), "9:00 PM"),
        (0.875, format("上午/下午h\"时\"mm\"分\";@"), "下午9时00分"),
        (A_DAY, format("m\"月\"d\"日\""), "1月2日"),
        (A_DAY, built_in(14), "1990-01-02"),
        (123.0, format("00000"), "00123"),
        (0.155, format("0.0%"), "15.5%"),
        (23.5, format("\"¥\"#,##0.00"), "¥23.50"),
        (0.1 + 0.2, Format::new(), "0.3"),
        (110_101_900_101_123.0, Format::new(), "110101900101123"),
        (13_877_770_001.0, format("0.00E+00"), "13877770001"),
    ];
    let book = workbook(&["name", "opening_hours"], |sheet| {
        for (row, (value, format, _)) in (1..).zip(&cases) {
            sheet
                .write(row, 0, format!("店{row}"))
                .unwrap()
                .write_with_format(row, 1, *value, format)
                .unwrap();
        }
        sheet.write(21, 0, "怪").unwrap().write_with_format(21, 1, 12, &format("s.00000000000")).unwrap();
        sheet.write(20, 0, "大写").unwrap().write_with_format(20, 1, 12, &format("[DBNum2]General")).unwrap();
    });
    let outcome = import_file(world, "shops", "a.xlsx", book, &[]).await;
    assert_refused(
        &outcome,
        &[
            "line 21: opening_hours: the format \"[DBNum2]General\" cannot be applied",
            "line 22: opening_hours: the format",
        ],
    );
    assert_eq!(shops(world, "opening_hours").await, cases.map(|(_, _, shown)| shown));

    let book = workbook(&["shop_id", "name", "opening_hours"], |sheet| {
        sheet
            .write_row(1, 0, ["1", "中文版"])
            .unwrap()
            .write_with_format(1, 2, 9.5 / 24.0, &built_in(20))
            .unwrap();
    });
    import_file(world, "shops", "a.xlsx", rewritten(&book, "numFmtId=\"20\"", "numFmtId=\"32\""), &[]).await;
    assert_eq!(shops(world, "opening_hours").await[0], "9时30分");
}

async fn a_column_of_numbers_keeps_the_digits_that_it_can_hold(world: &World) {
    let book = workbook(&["name", "average_price_cents", "latitude", "longitude"], |sheet| {
        sheet.write_column(1, 0, ["甲", "乙", "丙", "丁"]).unwrap();
        sheet.write(1, 1, Formula::new("19.9*100").set_result("1989.9999999999998")).unwrap();
        sheet.write_with_format(2, 1, 1691.5, &format("#,##0")).unwrap();
        sheet.write_with_format(3, 1, 14_600, &format("0.0,\"千\"")).unwrap();
        sheet.write_row_with_format(3, 2, [39.935_123, 116.4], &format("0.00")).unwrap();
        sheet.write(4, 1, 22.5).unwrap();
    });
    let outcome = import_file(world, "shops", "a.xlsx", book, &[]).await;
    assert_refused(&outcome, &["line 5: average_price_cents"]);
    assert_eq!(shops(world, "average_price_cents").await, ["1990", "1692", "14600"]);
    assert_eq!(shops(world, "latitude").await[2], "39935123");
}

async fn any_price_that_a_formula_turns_into_cents_is_exact(world: &World) {
    let mut random = StdRng::seed_from_u64(18);
    let cents: Vec<i64> = (0..300).map(|_| random.random_range(1..10_000_000)).collect();
    let book = workbook(&["店名", "人均（元）", "人均（分）"], |sheet| {
        for (row, cents) in (1..).zip(&cents) {
            let yuan = *cents as f64 / 100.0;
            sheet.write(row, 0, format!("店{row}")).unwrap().write_row(row, 1, [yuan, yuan * 100.0]).unwrap();
        }
    });
    assert_refused(&import_file(world, "shops", "a.xlsx", book, &[]).await, &[]);
    assert_eq!(shops(world, "average_price_cents").await, Vec::from_iter(cents.iter().map(i64::to_string)));
}

async fn a_date_is_the_day_that_the_sheet_shows_even_after_a_refusal(world: &World) {
    let book = workbook(&["user_id", "birthday", "gender"], |sheet| {
        sheet.write_column(1, 0, 1..=5).unwrap();
        let codes = ["d/m/yy", "yyyy/m/d", "m\"月\"d\"日\"", "yyyy/m/d h:mm", "mm-dd-yy"];
        for ((row, code), time) in (1..).zip(codes).zip([0.0, 0.4, 0.0, 0.4, 0.0]) {
            sheet.write_with_format(row, 1, A_DAY + time, &format(code)).unwrap();
        }
        sheet
            .write_with_format(1, 2, 0, &format("[=1]\"男\";[=0]\"女\""))
            .unwrap()
            .write(5, 2, "其他")
            .unwrap();
    });
    let outcome = import_file(world, "members", "a.xlsx", book, &[]).await;
    let causes = [
        "line 4: birthday: \"1月2日\" is not a date",
        "line 5: birthday: \"1990-01-02 09:36:00\" has a time",
        "line 6: gender",
    ];
    assert_refused(&outcome, &causes);
    import_file(world, "members", "b.csv", world.read("a.refused.csv").replace(",其他", ",保密"), &[]).await;
    let stored = members(world).await;
    assert_eq!(each(&stored, "birthday"), json!(["1990-01-02", "1990-01-02", "1990-01-02"]));
    assert_eq!(stored[0]["gender"], "female");
}

async fn a_date_in_words_is_read_and_any_other_is_told_its_true_cause(world: &World) {
    let readable = [
        "3 Mar 1969",
        "March 3rd, 1969",
        "03-MAR-1969",
        "1969 年 3 月 3 日",
        "3/3/1969 12:00:00 AM",
        "1969-03-03T00:00:00+08:00",
        "19690303.0",
    ];
    let unreadable = ["3-Mar-69", "3 Mars 1969", "Mar 3 1969 8:00", "Mar 1969"];
    let rows: String =
        (1..).zip(readable.iter().chain(&unreadable)).map(|(id, day)| format!("{id},\"{day}\"\n")).collect();
    let outcome = import_file(world, "members", "a.csv", format!("user_id,birthday\n{rows}"), &[]).await;
    let causes = [
        "line 9: birthday: \"3-Mar-69\" is ambiguous, since its year",
        "line 10: birthday: \"3 Mars 1969\" is not a date",
        "line 11: birthday: \"Mar 3 1969 8:00\" has a time of day",
        "line 12: birthday: \"Mar 1969\" is not a date",
    ];
    assert_refused(&outcome, &causes);
    assert_eq!(each(&members(world).await, "birthday"), json!(readable.map(|_| "1969-03-03")));
}

async fn a_formula_without_a_result_and_a_picture_are_refused(world: &World) {
    let book = workbook(&["user_id", "points", "signature", "unused"], |sheet| {
        sheet.write_column(1, 0, 1..=4).unwrap();
        sheet.write(1, 1, Formula::new("100*3")).unwrap();
        sheet
            .write(2, 2, Formula::new("_xlfn.DISPIMG(\"ID_1\",1)").set_result("=DISPIMG(\"ID_1\",1)"))
            .unwrap();
        sheet.write(3, 1, Formula::new("100*3").set_result("300")).unwrap();
        sheet.write(3, 3, Formula::new("1+1")).unwrap();
        sheet.write(4, 2, Formula::new("T(1)").set_result("blank")).unwrap();
    });
    let book = rewritten(&book, "<v>blank</v>", "<v></v>");
    let picture = "line 3: signature: is a picture inside the cell";
    for unsaved in
        [book.clone(), rewritten(&book, "</f><v>0</v>", "</f><v/>"), rewritten(&book, "</f><v>0</v>", "</f>")]
    {
        let outcome = import_file(world, "members", "a.xlsx", unsaved, &[]).await;
        assert_refused(&outcome, &["line 2: points: is a formula with no saved result", picture]);
    }
    assert_eq!(each(&members(world).await, "points"), json!([300, 0]));
    assert!(world.run(&["import", "members", "a.refused.csv"]).await.stdout.starts_with("0 created"));

    // Excel has calculated this one, so its zero is a result.
    let calculated = rewritten(&book, "fullCalcOnLoad=\"1\"", "");
    assert_refused(&import_file(world, "members", "a.xlsx", calculated, &[]).await, &[picture]);
}

async fn digits_that_excel_has_dropped_are_never_stored(world: &World) {
    let book = workbook(&["user_id", "invitation_code"], |sheet| {
        sheet.write(1, 0, 1).unwrap().write_with_format(1, 1, 6.222_020_200_112_34e18, &format("0")).unwrap();
    });
    let outcome = import_file(world, "members", "a.xlsx", book, &[]).await;
    assert_refused(&outcome, &["line 2: invitation_code: 6.22202020011234E18 was rounded"]);

    let rounded = "user_id,nickname\n1234567890123450000,阿木\n7,李\n1234567890123460000,赵\n";
    let outcome = import_file(world, "members", "a.csv", rounded, &[]).await;
    assert_refused(&outcome, &["line 2: user_id: 1234567890123450000 was rounded", "line 4: user_id"]);
    let by_chance = format!("{rounded}1234567890123456789,王\n");
    assert_refused(&import_file(world, "members", "a.csv", by_chance, &[]).await, &[]);
}

async fn what_keeps_a_cell_as_text_in_a_csv_file_is_taken_off(world: &World) {
    let file = "user_id,invitation_code,phone,points,graduation_year\n\
        =\"1\",=\"00123\",=\"13877770001\",１２,\"2,012\"\n\
        \"1,002\",\"=\"\"00124\"\"\",'13877770002,,\n\
        3,\"=\"\"a\"\"&\"\"b\"\"\",,,\n";
    assert_refused(&import_file(world, "members", "a.csv", file, &[]).await, &[]);
    let stored = members(world).await;
    assert_eq!(each(&stored, "invitation_code"), json!(["00123", "=\"a\"&\"b\"", "00124"]));
    assert_eq!(each(&stored, "phone"), json!(["+8613877770001", null, "+8613877770002"]));
    assert_eq!(json!([stored[0]["points"], stored[0]["graduation_year"]]), json!([12, 2012]));
}

async fn a_json_value_of_the_wrong_type_is_refused(world: &World) {
    let lines = [
        json!({"user_id": 1, "nickname": true}),
        json!({"user_id": 2, "signature": {"text": "好"}}),
        json!({"user_id": 3, "job_title": ["厨师"]}),
        json!({"user_id": 4, "extra": {"interest_tags": [1, 2]}}),
        json!({"user_id": 5, "job_title": 7}),
        json!({"user_id": 6, "job_title": "厨师", "extra": {"job_title": "教师"}}),
        json!({"user_id": 7, "interest_tags": ["茶"], "notify_likes": true, "phone": 13_877_770_001_i64, "other": {}}),
    ];
    let outcome =
        import_file(world, "members", "a.jsonl", lines.map(|line| line.to_string()).join("\n"), &[]).await;
    let causes = [
        "line 1: nickname: true is a JSON boolean, but must be a string",
        "line 2: signature: {",
        "line 3: job_title: [\"厨师\"] is a JSON list",
        "line 4: interest_tags: [1,2] is",
        "line 5: job_title: 7 is a JSON number",
        "line 6: job_title: is both inside and outside extra",
    ];
    assert_refused(&outcome, &causes);
    assert_eq!(each(&members(world).await, "interest_tags"), json!([["茶"]]));
    let outcome =
        import_file(world, "shops", "a.jsonl", json!({"name": {"zh": "姚记"}}).to_string(), &[]).await;
    assert_refused(&outcome, &["line 1: name: {"]);
}

stacks! {
    sqlite: a_column_of_text_takes_what_the_sheet_shows, a_column_of_numbers_keeps_the_digits_that_it_can_hold,
        any_price_that_a_formula_turns_into_cents_is_exact, a_date_is_the_day_that_the_sheet_shows_even_after_a_refusal,
        a_date_in_words_is_read_and_any_other_is_told_its_true_cause, a_formula_without_a_result_and_a_picture_are_refused,
        digits_that_excel_has_dropped_are_never_stored, what_keeps_a_cell_as_text_in_a_csv_file_is_taken_off,
        a_json_value_of_the_wrong_type_is_refused;
}
