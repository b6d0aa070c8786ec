//! Tables that fit the terminal.

use comfy_table::{Attribute, Cell, CellAlignment, ColumnConstraint, Table, Width, presets};
use textwrap::core::display_width;

use super::Ui;

/// Below this many columns a table stacks what it would put side by side.
const NARROW: usize = 72;

/// The spaces between two columns.
const GAP: usize = 2;

/// No column is wrapped to less than this.
const LEAST_WIDTH: usize = 8;

impl Ui {
    pub(super) fn is_narrow(&self) -> bool {
        self.width().is_some_and(|width| width < NARROW)
    }

    /// Whether a table fits the terminal without wrapping. Each row is given as the widths of its cells.
    pub(super) fn has_room_for<const N: usize>(
        &self,
        headings: &[&str; N],
        rows: impl Iterator<Item = [usize; N]>,
    ) -> bool {
        let mut widths = headings.map(width_of);
        for row in rows {
            for (widest, width) in widths.iter_mut().zip(row) {
                *widest = width.max(*widest);
            }
        }
        self.width().is_none_or(|width| widths.iter().sum::<usize>() + GAP * widths.len().saturating_sub(1) <= width)
    }

    /// Writes a table. The columns whose indexes are in `rigid` are never wrapped. One headed `ID` is set to the right.
    pub(super) fn table(&mut self, headings: &[&str], rigid: &[usize], rows: Vec<Vec<Cell>>) -> anyhow::Result<()> {
        let header: Vec<Cell> =
            headings.iter().map(|heading| Cell::new(heading).add_attribute(Attribute::Bold)).collect();
        let room = self.width().unwrap_or(usize::MAX).saturating_sub(GAP * (headings.len() - 1));
        let widths = fitted(natural_widths(rows.iter().chain([&header])), rigid, room);
        let mut table = Table::new();
        table.load_style(presets::NOTHING).force_no_tty();
        if self.is_colored {
            table.enforce_styling().style_text_only();
        }
        table.set_header(header).add_rows(rows);
        for (index, column) in table.column_iter_mut().enumerate() {
            let gap = if index + 1 < headings.len() { GAP } else { 0 };
            column.set_padding((0, gap as u16));
            column.set_constraint(ColumnConstraint::Absolute(Width::Fixed((widths[index] + gap) as u16)));
            if headings[index] == "ID" {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        self.line(table.trim_fmt())
    }
}

/// Returns how many columns one line of plain text takes.
pub(super) fn width_of(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { display_width(text) }
}

/// Returns the width that each column needs if nothing is wrapped.
fn natural_widths<'a>(rows: impl IntoIterator<Item = &'a Vec<Cell>>) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        widths.resize(row.len(), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            for line in cell.content().lines() {
                *width = width_of(line).max(*width);
            }
        }
    }
    widths
}

/// Narrows the widest of the columns that can be wrapped, until all fit.
fn fitted(mut widths: Vec<usize>, rigid: &[usize], room: usize) -> Vec<usize> {
    for _ in room..widths.iter().sum() {
        // Of several that are equally wide, the last is narrowed.
        let flexible = (0..widths.len()).filter(|index| !rigid.contains(index));
        if let Some(widest) = flexible.max_by_key(|index| widths[*index])
            && widths[widest] > LEAST_WIDTH
        {
            widths[widest] -= 1;
        }
    }
    widths
}
