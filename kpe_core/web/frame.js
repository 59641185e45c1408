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

// The address gets the page's last word, each time that a run ends. During a run, an earlier word could overwrite a step
// that the run has just added to the history.
if (!window.completeAddress) {
  const app = document.querySelector("[data-testid=stApp]")
  window.completeAddress = () => {
    const query = window.wantedQuery
    if (app.dataset.testScriptState !== "notRunning" || query === undefined || query === location.search.slice(1)) return
    history.replaceState(history.state, "", query ? `?${query}` : location.pathname)
  }
  new MutationObserver(window.completeAddress).observe(app, { attributeFilter: ["data-test-script-state"] })
  window.completeAddress()
}
