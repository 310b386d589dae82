//! A chart with two axes, and its drawing.

use std::sync::Arc;

use kuva::backend::svg::SvgBackend;
use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::prelude::{BandPlot, Layout, LinePlot, Plot, ReferenceLine, ScatterPlot, ShadedRegion, TickFormat};
use kuva::render::render::{Primitive, Scene, render_multiple};

use crate::style::{self, Cast, NEUTRAL};
use crate::words;

/// Where a figure is going. The page has one legend for all, and holds thousands of figures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Medium {
    Page,
    Paper,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    /// A score, which cannot pass 1.
    Score,
    Linear,
    Rows,
    Seconds,
    Bytes,
}

#[derive(Clone)]
pub(crate) enum Axis {
    Numbers(String, Scale),
    /// Names from the top down. A point's coordinate is a position among them.
    Names(Vec<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    /// With a band of the spread.
    Line,
    /// With a bar of the spread along x.
    Dot,
    Speck,
}

#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// Half the width of its interval.
    pub spread: f64,
}

impl Point {
    pub fn at(x: f64, y: f64) -> Self {
        Self { x, y, spread: 0.0 }
    }
}

pub(crate) struct Series {
    pub learner: Option<usize>,
    pub mark: Mark,
    pub points: Vec<Point>,
}

pub(crate) struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Intervals along x in which a drift takes place.
    pub drifts: Vec<(f64, f64)>,
}

/// Something drawn, with its name and its caption.
pub(crate) struct Figure {
    pub id: String,
    pub caption: String,
    pub drawing: Drawing,
}

pub(crate) enum Drawing {
    Chart(Chart),
    Scene(Scene),
}

/// Users' text as the plotting library must be given it, which would read text between dollar signs as mathematics.
pub(crate) fn label(text: &str, most: usize) -> String {
    let kept: String = text.chars().filter(|c| !c.is_control()).take(most).collect();
    kept.replace('$', "\\$") + if text.chars().count() > most { "…" } else { "" }
}

impl Axis {
    fn is_logarithmic(&self) -> bool {
        matches!(self, Self::Numbers(_, Scale::Seconds | Scale::Bytes))
    }

    /// Where a value is drawn. Logarithms are taken here, so that ticks can be named in their units.
    fn place(&self, value: f64) -> f64 {
        match self {
            Self::Names(names) => names.len() as f64 - value,
            _ if self.is_logarithmic() => value.max(1e-12).log10(),
            _ => value,
        }
    }

    /// The ends of the axis and the step between its ticks.
    fn extent(&self, places: impl Iterator<Item = f64>) -> (f64, f64, f64) {
        let (low, high) = places.fold((f64::MAX, f64::MIN), |(low, high), place| (low.min(place), high.max(place)));
        let (low, high) = match self {
            Self::Names(names) => return (0.5, names.len() as f64 + 0.5, 1.0),
            _ if self.is_logarithmic() => {
                return ((low - 0.05).floor(), (high + 0.05).ceil(), ((high - low) / 6.0).ceil().max(1.0));
            }
            Self::Numbers(_, Scale::Rows) => (0.0, high.max(1.0)),
            _ => (low - (high - low).max(0.01) * 0.02, high + (high - low).max(0.01) * 0.02),
        };
        let unit = 10f64.powf(((high - low) / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|times| times * unit)
            .into_iter()
            .find(|step| (high - low) / step <= 6.0)
            .unwrap_or(unit);
        match self {
            Self::Numbers(_, Scale::Rows) => (0.0, high * 1.02, step),
            // Just enough room beyond 0 and 1 for a mark that lies on them.
            Self::Numbers(_, Scale::Score) => {
                let (floor, ceiling) = ((low / step).floor() * step, (high / step).ceil() * step);
                (if (-0.021..0.0).contains(&low) { low } else { floor }, if high > 1.0 { high } else { ceiling }, step)
            }
            _ => ((low / step).floor() * step, (high / step).ceil() * step, step),
        }
    }

    fn ticks(&self) -> TickFormat {
        let scale = if let Self::Numbers(_, scale) = self { *scale } else { Scale::Linear };
        TickFormat::Custom(Arc::new(move |place| match scale {
            Scale::Seconds => {
                words::seconds(10f64.powi(place.round() as i32) * (1.0 + 1e-12)).replace(".00", "").replace(".0", "")
            }
            Scale::Bytes => words::bytes(Some(10f64.powi(place.round() as i32))),
            _ if place.abs() >= 1e6 => format!("{}M", place / 1e6),
            _ if place.abs() >= 1e4 => format!("{}k", place / 1e3),
            _ => format!("{}", (place * 1e6).round() / 1e6 + 0.0),
        }))
    }
}

impl Chart {
    /// A series' lower and upper ends along the axis that its spread lies on.
    fn ends(&self, series: &Series) -> [Vec<f64>; 2] {
        let axis = if series.mark == Mark::Line { &self.y } else { &self.x };
        let end = |point: &Point, side: f64| {
            let value = if series.mark == Mark::Line { point.y } else { point.x };
            match axis {
                Axis::Numbers(_, Scale::Score) => {
                    (value + side * point.spread).clamp(if value < 0.0 { f64::MIN } else { 0.0 }, 1.0)
                }
                _ if axis.is_logarithmic() => axis.place(value),
                _ => value + side * point.spread,
            }
        };
        [-1.0, 1.0].map(|side| series.points.iter().map(|point| end(point, side)).collect())
    }

    fn plots(&self) -> Vec<Plot> {
        let (mut behind, mut front) = (Vec::new(), Vec::new());
        for series in self.series.iter().filter(|series| !series.points.is_empty()) {
            let colour = series.learner.map_or(NEUTRAL.to_owned(), style::colour);
            let places: Vec<(f64, f64)> =
                series.points.iter().map(|point| (self.x.place(point.x), self.y.place(point.y))).collect();
            let ([lower, upper], number) = (self.ends(series), series.learner.unwrap_or(0));
            let dots =
                ScatterPlot::new().with_data(places.clone()).with_color(&colour).with_marker(style::marker(number).0);
            match series.mark {
                Mark::Speck => behind.push(Plot::Scatter(dots.with_size(2.2).with_marker_opacity(0.3))),
                Mark::Line if places.len() > 1 => {
                    if lower != upper {
                        behind.push(Plot::Band(
                            BandPlot::new(places.iter().map(|place| place.0), lower, upper)
                                .with_color(&colour)
                                .with_opacity(0.09),
                        ));
                    }
                    front.push(Plot::Line(
                        LinePlot::new()
                            .with_data(places)
                            .with_color(&colour)
                            .with_stroke_width(1.8)
                            .with_line_style(style::line(number)),
                    ));
                }
                _ => {
                    let bars = places
                        .iter()
                        .zip(lower.into_iter().zip(upper))
                        .filter(|(_, (low, high))| series.mark == Mark::Dot && low < high);
                    behind.extend(bars.map(|(&(_, y), (low, high))| {
                        Plot::Line(
                            LinePlot::new().with_data([(low, y), (high, y)]).with_color(&colour).with_stroke_width(1.4),
                        )
                    }));
                    front.push(Plot::Scatter(
                        dots.with_size(if self.series.len() > 8 && matches!(self.y, Axis::Names(_)) {
                            4.0
                        } else {
                            5.5
                        }),
                    ));
                }
            }
        }
        behind.extend(front);
        behind
    }

    fn scene(&self, cast: &Cast<'_>, medium: Medium) -> Scene {
        let places = |axis: &Axis, value: fn(&Point) -> f64, spread_mark: Mark| {
            let own = self.series.iter().flat_map(|series| &series.points).map(|point| axis.place(value(point)));
            axis.extent(
                own.chain(
                    self.series
                        .iter()
                        .filter(|series| series.mark == spread_mark)
                        .flat_map(|series| self.ends(series).concat()),
                ),
            )
        };
        let (x, y) = (places(&self.x, |point| point.x, Mark::Dot), places(&self.y, |point| point.y, Mark::Line));
        let mut layout = Layout::new((x.0, x.1), (y.0, y.1))
            .with_x_axis_min(x.0)
            .with_x_axis_max(x.1)
            .with_y_axis_min(y.0)
            .with_y_axis_max(y.1);
        layout = layout
            .with_x_tick_step(x.2)
            .with_x_tick_format(self.x.ticks())
            .with_tick_size(13)
            .with_label_size(14)
            .with_font_family(FONT);
        if let Axis::Numbers(title, _) = &self.x {
            layout = layout.with_x_label(label(title, 70));
        }
        let mut height = 340.0;
        layout = match &self.y {
            Axis::Numbers(title, _) => {
                layout.with_y_label(label(title, 45)).with_y_tick_step(y.2).with_y_tick_format(self.y.ticks())
            }
            Axis::Names(names) => {
                let marks = self.series.iter().map(|series| series.points.len()).sum::<usize>() as f64;
                height = 80.0 + (names.len() as f64 * 24.0).max(marks * 7.5);
                // The library draws no grid beside names.
                let rule =
                    |line: ReferenceLine| line.with_color("#d5d5d5").with_stroke_width(0.8).with_dasharray("none");
                let ticks = ((x.0 / x.2).floor() as i64 + 1..=(x.1 / x.2) as i64)
                    .map(|tick| ReferenceLine::vertical(tick as f64 * x.2));
                let dividers = (1..names.len()).map(|name| ReferenceLine::horizontal(name as f64 + 0.5));
                layout.reference_lines.extend(ticks.chain(dividers).map(rule));
                layout.with_y_categories(names.iter().rev().map(|name| label(name, 26)).collect())
            }
        };
        for &(start, end) in &self.drifts {
            layout = match end > start {
                true => {
                    layout.with_shaded_region(ShadedRegion::vertical(start, end).with_color(NEUTRAL).with_opacity(0.12))
                }
                false => layout.with_reference_line(ReferenceLine::vertical(start).with_color(NEUTRAL)),
            };
        }
        let (mut width, shown) = (560.0, || {
            cast.0
                .iter()
                .enumerate()
                .filter(|(number, _)| self.series.iter().any(|series| series.learner == Some(*number)))
        });
        if medium == Medium::Paper && shown().next().is_some() {
            let lines = self.series.iter().any(|series| series.learner.is_some() && series.mark == Mark::Line);
            let entry = |(number, name): (usize, &&str)| LegendEntry {
                label: label(name, 40),
                color: style::colour(number),
                shape: if lines { LegendShape::Line } else { LegendShape::Marker(style::marker(number).0) },
                dasharray: style::line(number).dasharray().filter(|_| lines),
            };
            layout = layout
                .with_legend_entries(shown().map(entry).collect())
                .with_legend_box(false)
                .with_legend_entry_limit(cast.0.len());
            (width, height) = (width + layout.legend_width, f64::max(height, 60.0 + 19.0 * shown().count() as f64));
        }
        render_multiple(self.plots(), layout.with_width(width).with_height(height))
    }
}

pub(crate) const FONT: &str = "Helvetica, Arial, sans-serif";

/// A path with its coordinates cut to whole pixels.
fn coarse(path: &str) -> String {
    let mut in_fraction = false;
    let keep = |&c: &char| {
        in_fraction = c == '.' || (in_fraction && c.is_ascii_digit());
        !in_fraction
    };
    path.chars().filter(keep).collect()
}

impl Figure {
    pub fn chart(
        id: impl Into<String>,
        caption: impl Into<String>,
        x: Axis,
        y: Axis,
        series: Vec<Series>,
    ) -> Option<Self> {
        let has_points = series.iter().any(|series| !series.points.is_empty());
        has_points.then(|| Self {
            id: id.into(),
            caption: caption.into(),
            drawing: Drawing::Chart(Chart { x, y, series, drifts: Vec::new() }),
        })
    }

    pub fn svg(self, cast: &Cast<'_>, medium: Medium) -> String {
        let mut scene = match self.drawing {
            Drawing::Scene(scene) => scene,
            Drawing::Chart(chart) => {
                let mut scene = chart.scene(cast, medium);
                let is_curve = medium == Medium::Page && matches!(chart.x, Axis::Numbers(_, Scale::Rows));
                for element in scene.elements.iter_mut().filter(|_| is_curve) {
                    match element {
                        Primitive::Path(path) => path.d = coarse(&path.d),
                        Primitive::PolyLine { points, .. } => {
                            points.iter_mut().for_each(|(x, y)| (*x, *y) = (x.round(), y.round()))
                        }
                        _ => {}
                    }
                }
                scene
            }
        };
        // Nothing lies outside the axes, and the names of clipping paths would clash within one page.
        scene.elements.retain(|element| !matches!(element, Primitive::ClipStart { .. } | Primitive::ClipEnd));
        scene.defs.clear();
        SvgBackend.render_scene(&scene).replacen(
            "<svg ",
            &format!("<svg viewBox=\"0 0 {:.0} {:.0}\" role=\"img\" ", scene.width, scene.height),
            1,
        )
    }
}
