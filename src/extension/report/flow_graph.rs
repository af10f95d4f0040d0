//! A function's control flow as SVG: its blocks in a column, with jumps ahead on the right and loops on the left.

use super::events::Function;
use maud::{Markup, html};
use std::ops::RangeInclusive;

const MOST_BLOCKS: usize = 400;
const WIDTH: usize = 400;
const CHARACTERS: usize = 48;
const ROW: usize = 17;
const PADDING: usize = 5;
const GAP: usize = 22;
const LANE: usize = 12;

struct Jump {
    from: usize,
    to: usize,
    lane: usize,
}

impl Jump {
    fn span(&self) -> RangeInclusive<usize> {
        self.from.min(self.to)..=self.from.max(self.to)
    }

    fn is_back(&self) -> bool {
        self.to <= self.from
    }
}

/// All edges but those to the next block. Short ones get the inner lanes, and those to one block may share a lane.
fn jumps(function: &Function) -> Vec<Jump> {
    let edges = function
        .blocks
        .iter()
        .enumerate()
        .flat_map(|(from, block)| block.successors.iter().map(move |&to| Jump { from, to: to as usize, lane: 0 }));
    let mut edges: Vec<_> = edges.filter(|jump| jump.to != jump.from + 1).collect();
    edges.sort_by_key(|jump| jump.from.abs_diff(jump.to));
    let mut placed: Vec<Jump> = Vec::new();
    for jump in edges {
        let crosses = |other: &&Jump| {
            let overlaps = other.span().start() <= jump.span().end() && jump.span().start() <= other.span().end();
            overlaps && other.is_back() == jump.is_back() && other.to != jump.to
        };
        let taken: Vec<_> = placed.iter().filter(crosses).map(|other| other.lane).collect();
        placed.push(Jump { lane: (1..).find(|lane| !taken.contains(lane)).unwrap_or_default(), ..jump });
    }
    placed
}

pub fn render(function: &Function) -> Markup {
    let blocks = &function.blocks;
    if blocks.is_empty() || blocks.len() > MOST_BLOCKS {
        return html! { div.pane { p.empty { "This function's " (blocks.len()) " blocks are too many to draw." } } };
    }
    let mut height = GAP / 2;
    let extents: Vec<_> = (blocks.iter())
        .map(|block| {
            let top = height;
            height += (block.end - block.first) as usize * ROW + 2 * PADDING + GAP;
            (top, height - GAP)
        })
        .collect();
    let jumps = jumps(function);
    let margin =
        |back| GAP + LANE * (1 + jumps.iter().filter(|it| it.is_back() == back).map(|it| it.lane).max().unwrap_or(0));
    let (left, right) = (margin(true), margin(true) + WIDTH);
    let path = |jump: &Jump| {
        let offset = LANE * (1 + jump.lane);
        let (edge, lane) = if jump.is_back() { (left, left - offset) } else { (right, right + offset) };
        format!("M{edge} {}H{lane}V{}H{edge}", extents[jump.from].1 - 2 * PADDING, extents[jump.to].0 + 2 * PADDING)
    };
    html! { div.pane {
        h3 { "The optimized bytecode, in blocks · loops go back on the left" }
        svg.flow width=(right + margin(false)) height=(height) {
            @for (index, (block, &(top, bottom))) in blocks.iter().zip(&extents).enumerate() {
                rect.block x=(left) y=(top) width=(WIDTH) height=(bottom - top) rx="4" {}
                @for (row, number) in (block.first..block.end).enumerate() {
                    @let (opline, y) = (&function.after[number as usize], top + PADDING + row * ROW);
                    g data-line=(opline.line) {
                        rect x=(left + 1) y=(y) width=(WIDTH - 2) height=(ROW) {}
                        text.index x=(left + 30) y=(y + ROW - 4) { (number) }
                        text x=(left + 40) y=(y + ROW - 4) { (opline.text.chars().take(CHARACTERS).collect::<String>()) }
                    }
                }
                @if block.successors.contains(&(index as u32 + 1)) {
                    path d={ "M" (left + WIDTH / 2) " " (bottom) "v" (GAP) "m-4 -7l4 7l4 -7" } {}
                }
            }
            @for jump in &jumps {
                path.loop[jump.is_back()] d={ (path(jump)) (if jump.is_back() { "m-7 -4l7 4l-7 4" } else { "m7 -4l-7 4l7 4" }) } {}
            }
        }
    } }
}
