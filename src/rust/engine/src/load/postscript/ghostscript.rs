//! Runs Ghostscript, within limits of time and space, and reads back its pages.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::load::Rendering;
use crate::pixels::{Layout, Page, Size};
use crate::{Error, Progress, Result, limits};

const RASTERISE: [&str; 3] = ["-sDEVICE=ppmraw", "-dTextAlphaBits=4", "-dGraphicsAlphaBits=4"];
const CONVERT: [&str; 2] = ["-sDEVICE=pdfwrite", "-dAutoRotatePages=/None"];
const OUTPUT: &str = "output";
const LOG: &str = "log";

pub struct Paper {
    pub size: Size,
    /// The bottom left corner, in points.
    pub origin: (f32, f32),
    pub landscape: bool,
    /// Whether the program may not choose another size.
    pub is_fixed: bool,
}

/// The pages of a file, which wait on disk until they are compared.
pub struct Rendered {
    scratch: TempDir,
    /// The size of each page, and where its pixels start.
    pages: Vec<(Size, u64)>,
    landscape: bool,
    pub missing_fonts: Vec<String>,
}

impl Rendered {
    pub fn new(
        program: &[u8],
        paper: Paper,
        rendering: &Rendering,
        progress: &Progress,
    ) -> Result<Self> {
        let (scratch, log) = run(program, &paper, &RASTERISE, rendering, progress)?;
        let missing = log
            .lines()
            .filter_map(|line| line.strip_prefix("Substituting font ")?.split_once(" for "));
        let missing_fonts =
            missing.map(|(_, font)| format!("font {}", font.trim_end_matches('.'))).collect();
        let pages = index(&scratch.path().join(OUTPUT))?;
        Ok(Self { scratch, pages, landscape: paper.landscape, missing_fonts })
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub fn page(&self, page: usize) -> Result<Page<'static>> {
        let (size, start) = self.pages[page];
        size.check_room(if self.landscape { 6 } else { 3 })?;
        let mut file = File::open(self.scratch.path().join(OUTPUT))?;
        file.seek(SeekFrom::Start(start))?;
        let mut data = vec![0; size.area() * 3];
        file.read_exact(&mut data)?;
        if !self.landscape {
            return Ok(Page::whole(size, Layout::Rgb8, data));
        }
        let sideways = image::RgbImage::from_raw(size.width as u32, size.height as u32, data)
            .ok_or(Error::Truncated)?;
        let upright = image::imageops::rotate90(&sideways).into_raw();
        Ok(Page::whole(Size { width: size.height, height: size.width }, Layout::Rgb8, upright))
    }
}

/// The program as a PDF, which keeps the exact place of its text.
pub fn to_pdf(
    program: &[u8],
    paper: &Paper,
    rendering: &Rendering,
    progress: &Progress,
) -> Result<Vec<u8>> {
    let (scratch, _) = run(program, paper, &CONVERT, rendering, progress)?;
    Ok(fs::read(scratch.path().join(OUTPUT))?)
}

/// Returns the directory that holds the output, and the log.
fn run(
    program: &[u8],
    paper: &Paper,
    device: &[&str],
    rendering: &Rendering,
    progress: &Progress,
) -> Result<(TempDir, String)> {
    let scratch = tempfile::Builder::new().prefix("gdiff-gs").tempdir()?;
    let mut child = start(scratch.path(), program, paper, device, rendering)?;
    let succeeded = watch(&mut child, scratch.path(), progress).inspect_err(|_| {
        let _ = child.kill().and_then(|()| child.wait());
    })?;
    let log = String::from_utf8_lossy(&fs::read(scratch.path().join(LOG))?).into_owned();
    if !succeeded {
        let line = log.lines().find(|line| line.contains("Error")).or(log.lines().last());
        return Err(Error::Ghostscript(line.unwrap_or("no message").trim().to_owned()));
    }
    Ok((scratch, log))
}

fn start(
    scratch: &Path,
    program: &[u8],
    paper: &Paper,
    device: &[&str],
    rendering: &Rendering,
) -> Result<Child> {
    // Even with SAFER a program may write in the temporary directory, so it gets its own.
    let sandbox = scratch.join("tmp");
    fs::create_dir(&sandbox)?;
    fs::write(scratch.join("in.ps"), program)?;
    let log = File::create(scratch.join(LOG))?;
    let (left, bottom) = paper.origin;
    let mut command = Command::new(&rendering.ghostscript);
    command
        .current_dir(scratch)
        .envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &sandbox)))
        .env_remove("GS_OPTIONS")
        // -K caps its memory, in kilobytes.
        .args(["-dSAFER", "-dBATCH", "-dNOPAUSE", "-K1000000"])
        .args(device)
        .args([format!("-r{}", rendering.dpi), format!("-sOutputFile={OUTPUT}")]);
    // Not -g, which would fix the size too, and so clip a larger page.
    let Size { width, height } = paper.size;
    command.args([format!("-dDEVICEWIDTH={width}"), format!("-dDEVICEHEIGHT={height}")]);
    if paper.is_fixed {
        command.arg("-dFIXEDMEDIA");
    }
    if paper.origin != (0.0, 0.0) {
        command.args([
            "-c",
            &format!("<< /Install {{ {} {} translate }} >> setpagedevice", -left, -bottom),
        ]);
    }
    command.args(["-f", "in.ps"]).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::NoGhostscript,
        _ => Error::Ghostscript(error.to_string()),
    })
}

/// Waits for the process, and tells whether it succeeded.
fn watch(child: &mut Child, scratch: &Path, progress: &Progress) -> Result<bool> {
    let started = Instant::now();
    let mut counted = started;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        progress.check()?;
        limits::GHOSTSCRIPT_SECONDS.check(started.elapsed().as_secs() as usize)?;
        let written =
            [OUTPUT, LOG].map(|name| fs::metadata(scratch.join(name)).map_or(0, |file| file.len()));
        limits::GHOSTSCRIPT_BYTES.check(written.iter().sum::<u64>() as usize)?;
        if counted.elapsed() > Duration::from_millis(200) {
            counted = Instant::now();
            // Any other error may only mean that a page is half written.
            if let Err(error @ Error::OverLimit { .. }) = index(&scratch.join(OUTPUT)) {
                return Err(error);
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Finds the pages in a run of PPM images.
fn index(path: &Path) -> Result<Vec<(Size, u64)>> {
    let Ok(file) = File::open(path) else {
        return Ok(Vec::new());
    };
    let mut file = BufReader::new(file);
    let mut pages = Vec::new();
    while !file.fill_buf()?.is_empty() {
        let lines = file.by_ref().take(1024).lines().map_while(std::io::Result::ok);
        let header: Vec<_> = lines.filter(|line| !line.starts_with('#')).take(3).collect();
        let dimensions = header.get(1).and_then(|line| line.split_once(' '));
        let dimensions =
            dimensions.and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        let (width, height) =
            dimensions.ok_or_else(|| Error::Ghostscript("its output is unreadable".into()))?;
        let size = Size::checked(width, height)?;
        pages.push((size, file.stream_position()?));
        limits::PAGES.check(pages.len())?;
        file.seek_relative(size.area() as i64 * 3)?;
    }
    Ok(pages)
}
