//! Telling totals and notes from records, by what their cells say.

use jishi_kernel::text;

use crate::import::columns::plain;
use crate::import::mapping::DateOrder;
use crate::import::{cells, dates};

pub const TOTALS: &str = "a row of totals";
pub const NOTE: &str = "a note";

const CHINESE_TOTALS: &str = "合计 总计 小计 共计 汇总 累计 合計 總計 小計";
/// These may also be a name, so they count only in a row's first cell.
const OTHER_TOTALS: &str = "总数 总和 总额 求和 计数 平均 平均值 均值 最大值 最小值 共 \
    total totals subtotal grandtotal sum average count";
/// What stands beside the figures of a row of totals.
const UNITS: &str = "共计约家人条个元分位名项笔户行门店铺会员记录数据";
const NOTE_LABELS: &str = "注 附注 备注 说明 注意 提示 来源 数据来源 资料来源 制表 制表人 制表日期 填表 填表人 填报人 \
    填表说明 审核 审核人 负责人 单位 日期 导出人 导出时间 导出日期 打印时间 打印日期 统计时间 note notes source remark remarks";
/// How a note may begin, when it has a row to itself.
const NOTE_STARTS: &str = "* ※ # ``` --- === (注 以上 以下 本表 上表 一、 二、 三、 四、 五、";
/// What a note may say, and a name does not.
const NOTE_WORDS: &str =
    "截至 截止 为准 仅供 如有 详见 请以 请勿 请联系 数据来 数据由 制表 导出 更新于 更新时间 不含 未含";
/// A name has fewer.
const SENTENCE_WORDS: usize = 7;
const ENGLISH_NOTE_STARTS: [&str; 7] =
    ["exported ", "generated ", "printed ", "prepared by ", "last updated", "data as of ", "end of "];

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn narrow(cell: &str) -> String {
    cell.chars().map(text::half_width).flat_map(char::to_lowercase).collect()
}

/// Such as `5,000.00`, `共 4 家` or a dash.
fn is_figure(cell: &str) -> bool {
    cell.chars().all(|c| c.is_numeric() || !c.is_alphabetic() || UNITS.contains(c))
}

/// Whether it is one of `labels`, alone or before a figure.
fn is_label(cell: &str, labels: &str) -> bool {
    let cell = plain(cell);
    let is_only_figure = |rest: &str| {
        let has_number = rest.contains(|c: char| c.is_ascii_digit());
        matches!(rest, "" | "元" | "分") || (has_number && is_figure(rest))
    };
    labels.split_whitespace().any(|label| cell.strip_prefix(label).is_some_and(is_only_figure))
}

/// Such as `朝阳区 汇总`, which Excel's subtotals write, or `本页合计`.
fn ends_with_chinese_label(cell: &str) -> bool {
    let cell = cell.trim_end_matches([':', '：']);
    CHINESE_TOTALS.split(' ').any(|label| cell.ends_with(label))
}

/// `filled` is the row's cells that are not empty. `is_last` says that no fuller row follows.
pub fn is_totals(filled: &[&str], is_last: bool) -> bool {
    let mut worded = filled.iter().enumerate().filter(|(_, cell)| !is_figure(cell));
    match (worded.next(), worded.next()) {
        (Some((place, cell)), None) => {
            let is_first_label = || {
                let cell = narrow(cell);
                let before_colon = cell.split(':').next().unwrap_or_default();
                is_label(before_colon, OTHER_TOTALS)
                    || cell.ends_with(" total")
                    || ends_with_chinese_label(&cell)
            };
            is_label(cell, CHINESE_TOTALS) || (place == 0 && is_first_label())
        }
        // Only figures, as in `共 4 家,5000`.
        (None, _) => filled.first().is_some_and(|first| first.starts_with('共') && first.chars().count() > 1),
        _ => is_last && filled.first().is_some_and(|first| is_label(first, CHINESE_TOTALS)),
    }
}

/// `key` is the cell that would name the record.
pub fn is_note(filled: &[&str], key: &str) -> bool {
    let Some(first) = filled.first().filter(|_| !cells::is_digits(key)) else { return false };
    let is_about_the_row = filled.len() <= 2 || *first == key || key.contains([':', '：']);
    if !is_about_the_row {
        return false;
    }
    let first = narrow(first);
    let label = plain(first.split(':').next().unwrap_or_default());
    let label = label.trim_end_matches(|c: char| c.is_ascii_digit());
    // "Source" alone may be a shop's name.
    if is_among(NOTE_LABELS, label) && (first.contains(':') || !label.is_ascii()) {
        return true;
    }
    filled.len() == 1 && reads_as_note(&first)
}

/// `text` is in lower case, with half-width punctuation.
fn reads_as_note(text: &str) -> bool {
    let word_count = text.split_whitespace().count();
    let is_sentence = text.contains(['。', ';'])
        || (text.contains(',') && !text.is_ascii())
        || word_count >= SENTENCE_WORDS
        || (word_count > 3 && text.ends_with('.'));
    let has_label = text.contains(": ")
        || text.ends_with(':')
        || text.split_once(':').is_some_and(|(label, _)| !label.is_ascii());
    let is_page_number = text.starts_with('第') && text.ends_with('页');
    is_sentence
        || has_label
        || is_page_number
        || text.split_whitespace().any(|word| dates::read(word, Some(DateOrder::Dmy)).is_ok())
        || NOTE_WORDS.split(' ').any(|word| text.contains(word))
        || NOTE_STARTS.split(' ').chain(ENGLISH_NOTE_STARTS).any(|start| text.starts_with(start))
}
