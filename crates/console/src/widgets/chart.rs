//! Charts, as SVG.

use askama::Template;

use super::format::grouped;
use super::html::Html;

const LEFT: f64 = 48.0;
const WIDTH: f64 = 392.0;
const BOTTOM: f64 = 130.0;
const HEIGHT: f64 = 120.0;

struct Series {
    name: String,
    /// `None` leaves a gap.
    values: Vec<Option<f64>>,
}

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    labels: Vec<String>,
    series: Vec<Series>,
    unit: &'static str,
    has_bars: bool,
    min_top: f64,
}

/// The area above one label, with its tooltip.
struct Slot {
    x: f64,
    tip: String,
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn format_value(value: f64) -> String {
    if value >= 100.0 { grouped(value.round() as i64) } else { rounded(value).to_string() }
}

impl Chart {
    /// The labels are evenly spaced.
    pub fn lines(labels: impl IntoIterator<Item = String>) -> Self {
        Self {
            labels: labels.into_iter().collect(),
            series: Vec::new(),
            unit: "",
            has_bars: false,
            min_top: 2.0,
        }
    }

    pub fn bars(labels: impl IntoIterator<Item = String>) -> Self {
        Self { has_bars: true, ..Self::lines(labels) }
    }

    pub fn series(mut self, name: &str, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        self.series.push(Series { name: name.into(), values: values.into_iter().collect() });
        self
    }

    pub fn counts(self, name: &str, values: impl IntoIterator<Item = i64>) -> Self {
        self.series(name, values.into_iter().map(|count| Some(count as f64)))
    }

    pub fn unit(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    /// Makes the vertical axis reach at least `min_top`.
    pub fn min_top(self, min_top: f64) -> Self {
        Self { min_top, ..self }
    }

    /// The top of the vertical axis: a round number whose half is whole.
    fn top(&self) -> f64 {
        let most = self
            .series
            .iter()
            .flat_map(|series| series.values.iter().flatten())
            .fold(self.min_top, |a, b| a.max(*b));
        let magnitude = 10_f64.powf(most.log10().floor());
        [1.0, 2.0, 4.0, 6.0, 8.0]
            .map(|step| step * magnitude)
            .into_iter()
            .find(|top| *top >= most)
            .unwrap_or(10.0 * magnitude)
    }

    fn step(&self) -> f64 {
        WIDTH / self.labels.len().max(1) as f64
    }

    fn x(&self, place: f64) -> f64 {
        rounded(LEFT + self.step() * place)
    }

    fn grid(&self) -> [(f64, String); 3] {
        let short = |value: f64| match value {
            1e9.. => format!("{}G", value / 1e9),
            1e6.. => format!("{}M", value / 1e6),
            1e4.. => format!("{}k", value / 1e3),
            _ => format_value(value),
        };
        [0.0, 0.5, 1.0].map(|share| (BOTTOM - HEIGHT * share, short(self.top() * share) + self.unit))
    }

    /// The labels of the horizontal axis, each with its x and its SVG `text-anchor`.
    fn ticks(&self) -> Vec<(f64, &'static str, &str)> {
        let count = self.labels.len();
        let middle = self
            .labels
            .get(count / 2)
            .filter(|_| count > 2)
            .map(|label| (self.x((count / 2) as f64 + 0.5), "middle", label));
        let ends = [
            self.labels.first().map(|label| (LEFT, "start", label)),
            self.labels.last().map(|label| (LEFT + WIDTH, "end", label)),
        ];
        ends.into_iter()
            .chain([middle])
            .flatten()
            .map(|(x, anchor, label)| (x, anchor, label.as_str()))
            .collect()
    }

    /// The data of each series' path.
    fn paths(&self) -> Vec<String> {
        let top = self.top();
        let share = 0.76 / self.series.len() as f64;
        let path = |(rank, series): (usize, &Series)| {
            let mut data = String::new();
            for (index, value) in series.values.iter().enumerate() {
                let Some(y) = value.map(|value| rounded(BOTTOM - HEIGHT * value / top)) else { continue };
                let place = index as f64;
                let width = rounded(self.step() * share);
                data += &match index.checked_sub(1).and_then(|before| series.values[before]) {
                    _ if self.has_bars => format!(
                        "M{} {BOTTOM}V{y}h{width}V{BOTTOM}z",
                        self.x(place + 0.12 + share * rank as f64)
                    ),
                    Some(_) => format!("L{} {y}", self.x(place + 0.5)),
                    None => format!("M{} {y}h0", self.x(place + 0.5)),
                };
            }
            data
        };
        self.series.iter().enumerate().map(path).collect()
    }

    fn slots(&self) -> Vec<Slot> {
        let slot = |(index, label): (usize, &String)| {
            let line = |series: &Series| {
                Some(format!("\n{} {}{}", series.name, format_value(series.values[index]?), self.unit))
            };
            Slot {
                x: self.x(index as f64),
                tip: label.clone() + &String::from_iter(self.series.iter().filter_map(line)),
            }
        };
        self.labels.iter().enumerate().map(slot).collect()
    }
}

impl From<Chart> for Html {
    fn from(chart: Chart) -> Self {
        Self::of(&chart)
    }
}
