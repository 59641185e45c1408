// Streamlit sends a text box's content only when the box is left. This sends it after a paste or a pause in typing,
// and before Escape closes the panel around it, so that a reload loses none of it.
if (!window.sendsTyping) {
  window.sendsTyping = true
  let timer
  const send = box => box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }))
  const isBox = target => target.matches?.("[data-testid=stTextArea] textarea")
  document.addEventListener("input", ({ target, inputType }) => {
    clearTimeout(timer)
    if (isBox(target)) timer = setTimeout(send, inputType === "insertFromPaste" ? 50 : 1000, target)
  })
  window.addEventListener("keydown", ({ target, key }) => key === "Escape" && isBox(target) && send(target), true)
}
