
for (const failure of document.querySelectorAll(".failure")) {
  const slider = failure.querySelector("input[type=range]");
  if (!slider) continue;
  const frames = [...failure.querySelectorAll(".screen img")];
  const button = failure.querySelector(".play");
  let timer = null;

  const show = () => {
    const frame = frames[slider.valueAsNumber];
    for (const other of frames) other.hidden = other !== frame;
    failure.querySelector("output").textContent = frame.alt;
    for (const car of failure.querySelectorAll(".views .car")) car.setAttribute("transform", frame.dataset.car);
    for (const cursor of failure.querySelectorAll(".cursor")) {
      const x = Number(cursor.dataset.x0) + cursor.dataset.perSecond * frame.dataset.time;
      cursor.setAttribute("transform", `translate(${x})`);
    }
  };
  const pause = () => {
    clearTimeout(timer);
    timer = null;
    button.textContent = "Play";
  };
  const play = () => {
    show();
    const now = slider.valueAsNumber;
    if (now + 1 >= frames.length) return pause();
    button.textContent = "Pause";
    timer = setTimeout(() => {
      slider.stepUp();
      play();
    }, 1000 * (frames[now + 1].dataset.time - frames[now].dataset.time));
  };

  slider.addEventListener("input", () => {
    pause();
    show();
  });
  button.addEventListener("click", () => {
    if (timer) return pause();
    if (slider.value === slider.max) slider.value = 0;
    play();
  });
  show();
}
