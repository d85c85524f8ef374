// Stops what moves by itself: at its end or, if it has none, at its start.

/** Seconds by which any SVG animation that has an end has reached it. */
const SVG_END = 3600;

/** @type {WeakMap<Element, boolean>} Endless SVG animations, and whether each starts by itself. */
const endlessSvg = new WeakMap();

/** @type {WeakMap<Element, string>} The file at which each video was stopped. */
const stoppedVideos = new WeakMap();

/** Tells whether it stopped a CSS animation, which a script may follow with another. */
function stopMotion() {
  stopSvgAnimations();
  for (const video of select("video")) stopVideo(/** @type {HTMLVideoElement} */ (video));
  const running = allRoots()
    .flatMap((root) => root.getAnimations())
    .filter(({ playState, timeline }) => playState === "running" && timeline === document.timeline);
  for (const animation of running) {
    const { endTime, delay } = animation.effect?.getComputedTiming() ?? {};
    if (endTime !== Infinity && animation.playbackRate !== 0) {
      animation.finish();
    } else {
      animation.pause();
      animation.currentTime = Math.max(0, delay ?? 0);
    }
  }
  return running.length > 0;
}

const SVG_ANIMATIONS = "animate, animateMotion, animateTransform, set";

function stopSvgAnimations() {
  // It grows with the clock, so that what a click or a timer has begun also ends.
  const time = SVG_END + Math.floor(clock.now / 10);
  /** @type {Map<SVGSVGElement, SVGAnimationElement[]>} */
  const drawings = new Map();
  for (const animation of select(SVG_ANIMATIONS)) {
    if (!(animation instanceof SVGAnimationElement)) continue;
    let svg = animation.ownerSVGElement;
    while (svg?.ownerSVGElement) svg = svg.ownerSVGElement;
    if (svg) drawings.get(svg)?.push(animation) ?? drawings.set(svg, [animation]);
    if (!endlessSvg.has(animation) && isEndlessSvg(animation)) {
      endlessSvg.set(animation, startsByItself(animation));
      animation.setAttribute("begin", "indefinite");
    }
  }
  for (const [svg, animations] of drawings) {
    svg.pauseAnimations();
    svg.setCurrentTime(time);
    for (const animation of animations) if (endlessSvg.get(animation)) animation.beginElement();
  }
}

/** @param {Element} animation */
function isEndlessSvg(animation) {
  const repeats = ["repeatCount", "repeatDur"].map((name) => animation.getAttribute(name));
  // As in begin="0; last.end", with which several go round in turn.
  const restarts = /\.(end|begin)/.test(animation.getAttribute("begin") ?? "");
  const isLoop = repeats.includes("indefinite") && !animation.hasAttribute("end");
  return isLoop || (restarts && startsByItself(animation));
}

/** @param {Element} animation */
const startsByItself = (animation) =>
  /(^|;)\s*[-+]?\.?\d/.test(animation.getAttribute("begin") ?? "0");

/** @param {HTMLVideoElement} video */
function stopVideo(video) {
  if (video.readyState < video.HAVE_METADATA) return;
  const isNew = stoppedVideos.get(video) !== video.currentSrc;
  if (video.paused && !(isNew && video.autoplay)) return;
  stoppedVideos.set(video, video.currentSrc);
  video.pause();
  video.currentTime = video.loop || video.duration === Infinity ? 0 : video.duration;
}

/** @param {any} video */
function isVideoLoading(video) {
  const isFetching = video.networkState === video.NETWORK_LOADING;
  return video.seeking || (isFetching && video.readyState < video.HAVE_CURRENT_DATA);
}
