//! Tables that fit the terminal.

use comfy_table::{Attribute, Cell, CellAlignment, ColumnConstraint, ContentArrangement, Table, presets};

use super::Ui;

/// Below this many columns a table stacks what it would put side by side.
const NARROW: usize = 72;

impl Ui {
    pub(super) fn is_narrow(&self) -> bool {
        self.width().is_some_and(|width| width < NARROW)
    }

    /// The columns named in `rigid` are never wrapped. A column headed `ID` is set to the right.
    pub(super) fn table(&mut self, headings: &[&str], rigid: &[usize], rows: Vec<Vec<Cell>>) -> anyhow::Result<()> {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).force_no_tty();
        table.set_width(self.width().map_or(u16::MAX, |width| width as u16));
        if self.is_colored {
            table.enforce_styling().style_text_only();
        }
        table
            .set_header(headings.iter().map(|heading| Cell::new(heading).add_attribute(Attribute::Bold)))
            .add_rows(rows);
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, if index + 1 < headings.len() { 2 } else { 0 }));
            if rigid.contains(&index) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
            if headings[index] == "ID" {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        self.line(table.trim_fmt())
    }
}
