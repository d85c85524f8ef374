//! The engine's functions, by the names that R calls them.

use std::path::PathBuf;

use extendr_api::prelude::{Raw, list};
use gdiff_engine::{
    Error, FontMetrics, Progress, Rendering, Result, compare, explain, features, files, finish,
    font_metrics, report, snapshot, stitch, store,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Reply, comparison, convert};

/// `arguments` is an array, in the order of the function's own.
pub fn call(name: &str, arguments: Value, progress: &Progress) -> Result<Reply> {
    match name {
        "compare" => {
            let (request,) = parse(arguments)?;
            let rows = compare::compare(&request, progress)?;
            Ok(Box::new(move || comparison::assemble(&rows)))
        }
        "judge" => {
            let (pairs, images, settings): (Vec<_>, Option<_>, _) = parse(arguments)?;
            let rows = compare::judge_all(&pairs, images.as_ref(), &settings, progress)?;
            Ok(Box::new(move || comparison::assemble(&rows)))
        }
        "explain" => {
            let (request,) = parse(arguments)?;
            reply(explain::explain(&request, progress)?)
        }
        "group" => {
            let (findings,): (Vec<_>,) = parse(arguments)?;
            reply(explain::group(&findings)?)
        }
        "report" => {
            let (request,) = parse(arguments)?;
            reply(report::write(request, progress)?)
        }
        "publish" => {
            let (outputs,) = parse(arguments)?;
            reply(store::publish(outputs, progress)?)
        }
        "accept" => {
            let (acceptance,) = parse(arguments)?;
            reply(store::accept(acceptance, progress)?)
        }
        "cores" => reply(std::thread::available_parallelism().map_or(1, usize::from)),
        "checkUnused" => {
            let (dir,): (PathBuf,) = parse(arguments)?;
            reply(store::check_unused(&dir)?)
        }
        "manifest" => {
            let (dir,): (PathBuf,) = parse(arguments)?;
            reply(store::Manifest::under_lock(&dir, progress)?)
        }
        "feature" => {
            let (path, tags): (PathBuf, Option<String>) = parse(arguments)?;
            reply(features::read(&path, tags.as_deref())?)
        }
        "finish" => {
            let (drawn, rendering): (Vec<_>, Rendering) = parse(arguments)?;
            reply(finish::finish(&drawn, &rendering, progress)?)
        }
        "fontMetrics" => {
            let FontMetrics { words, families, letters } = font_metrics();
            Ok(Box::new(move || list!(words, families, letters).into()))
        }
        "noteVersions" => {
            let (path, versions): (PathBuf, String) = parse(arguments)?;
            reply(snapshot::note_versions(&path, &versions)?)
        }
        "notedVersions" => {
            let (path,): (PathBuf,) = parse(arguments)?;
            reply(snapshot::noted_versions(&path)?)
        }
        "isFormat1" => {
            let (path,): (PathBuf,) = parse(arguments)?;
            reply(snapshot::is_format_1(&path)?)
        }
        "prepareMigration" => {
            let (baseline, plain, page, dpi): (PathBuf, PathBuf, PathBuf, _) = parse(arguments)?;
            reply(snapshot::prepare_migration(&baseline, &plain, &page, dpi)?)
        }
        "stitch" => {
            let (tiles, path): (Vec<_>, PathBuf) = parse(arguments)?;
            reply(stitch::stitch(&tiles, &path, progress)?)
        }
        "digests" => {
            let (paths,): (Vec<_>,) = parse(arguments)?;
            reply(files::digests(&paths, progress)?)
        }
        "samePdf" => {
            let (a, b): (PathBuf, PathBuf) = parse(arguments)?;
            reply(files::same_pdf([&a, &b], progress)?)
        }
        "rgba" => {
            let (path, pages, rendering): (PathBuf, Vec<_>, Rendering) = parse(arguments)?;
            let (width, height, data) = files::rgba(&path, &pages, &rendering, progress)?;
            Ok(Box::new(move || {
                list!(width = width, height = height, data = Raw::from_bytes(&data)).into()
            }))
        }
        _ => Err(Error::Panic(format!("no function {name:?}"))),
    }
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Error::Panic(error.to_string()))
}

fn reply(value: impl Serialize) -> Result<Reply> {
    let value = serde_json::to_value(value).map_err(|error| Error::Panic(error.to_string()))?;
    Ok(Box::new(move || convert::to_r(&value)))
}
