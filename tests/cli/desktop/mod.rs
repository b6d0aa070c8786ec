//! Desktop notifications, each test on a session bus of its own.

mod buttons;
mod dunst;
mod faults;
mod mako;
mod screen;
mod session;
mod stand_in;
mod xfce;
