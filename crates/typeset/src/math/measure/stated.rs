//! What an element's attributes say about its size.

use crate::math::length;
use crate::math::mathml::each_attribute;

/// Lengths are in the element's own ems, and come from an attribute or from a property in `style`.
#[derive(Default)]
pub struct Stated<'a> {
    pub is_empty: bool,
    pub class: &'a str,
    pub level: Option<usize>,
    pub display: Option<bool>,
    pub is_accent: bool,
    pub never_stretches: bool,
    pub has_movable_limits: Option<bool>,
    pub columns: Option<usize>,
    pub width: Option<f32>,
    pub height: Option<f32>,
    pub depth: Option<f32>,
    pub least_size: Option<f32>,
    pub font_size: Option<f32>,
    pub left_margin: Option<f32>,
    pub left_space: Option<f32>,
    pub right_space: Option<f32>,
    pub left_padding: Option<f32>,
    pub right_padding: Option<f32>,
}

impl<'a> Stated<'a> {
    pub fn read(attributes: &'a str) -> Self {
        let mut stated = Self { is_empty: attributes.is_empty(), ..Self::default() };
        for (name, value) in each_attribute(attributes) {
            match name {
                "class" => stated.class = value,
                "scriptlevel" => stated.level = value.parse().ok(),
                "displaystyle" => stated.display = Some(value == "true"),
                "accent" | "accentunder" => stated.is_accent = true,
                "stretchy" => stated.never_stretches = value == "false",
                "movablelimits" => stated.has_movable_limits = Some(value == "true"),
                "columnspan" => stated.columns = value.parse().ok(),
                "style" => {
                    for (name, value) in value.split(';').filter_map(|property| property.split_once(':')) {
                        stated.add_length(name, value);
                    }
                }
                _ => stated.add_length(name, value),
            }
        }
        stated
    }

    fn add_length(&mut self, name: &str, value: &str) {
        let field = match name {
            "width" => &mut self.width,
            "height" => &mut self.height,
            "depth" => &mut self.depth,
            "minsize" => &mut self.least_size,
            "font-size" => &mut self.font_size,
            "margin-left" => &mut self.left_margin,
            "lspace" => &mut self.left_space,
            "rspace" => &mut self.right_space,
            "padding-left" => &mut self.left_padding,
            "padding-right" => &mut self.right_padding,
            _ => return,
        };
        *field = field.or_else(|| length::number(value.strip_suffix("em").unwrap_or(value)));
    }
}
