//! The program as its users call it.

mod amend;
mod attach;
mod blindness;
mod codebook;
mod compare;
mod copies;
mod docs;
mod draw;
mod fixture;
mod format;
mod hardening;
mod import;
mod inputs;
mod journals;
mod layers;
mod merging;
mod recode;
mod report;
mod review;
mod seats;
mod steps;
mod submit;
mod support;
mod with;
