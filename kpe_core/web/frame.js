// What every page needs from the browser: typing that is sent in time, the address, and a guard on the connection.
;(() => {
  if (window.kpeWriteAddress) return

  // Streamlit sends a text box's content only when the box is left. This sends it after a paste or a pause in typing,
  // and before Escape closes the panel around it, so that a reload loses none of it.
  const send = box => box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }))
  const isTextArea = target => target.matches?.("textarea")
  let timer
  let lastTyped
  document.addEventListener("input", event => {
    const [box] = event.composedPath()
    if (box.matches?.("textarea, input[type=text]:not([role=combobox])")) lastTyped = box
    clearTimeout(timer)
    if (isTextArea(event.target)) timer = setTimeout(send, event.inputType === "insertFromPaste" ? 50 : 1000, box)
  })
  window.addEventListener("keydown", ({ target, key }) => key === "Escape" && isTextArea(target) && send(target), true)

  // On a phone the sidebar covers the page, and Streamlit closes it when something outside it is pressed.
  const closeSidebar = ({ target }) => {
    if (target.closest?.(":is(.st-key-navigation, .st-key-jobs) a, :is(.st-key-recent, .st-key-manage) button")) {
      document.querySelector(".st-key-heading")?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }))
    }
  }
  document.addEventListener("click", closeSidebar, true) // Before a link's own handler clears the page.

  // The server says what the address is. A user's choice is a step in the history, and all else replaces the entry.
  let written = {}
  window.kpeWriteAddress = () => {
    const wanted = window.kpeAddress
    if (!wanted) return
    const isStep = wanted.visit === written.visit && wanted.steps > written.steps
    written = wanted
    if (wanted.query === location.search.slice(1)) return
    const address = wanted.query ? `?${wanted.query}` : location.pathname
    if (isStep) history.pushState({}, "", address)
    else history.replaceState(history.state, "", address)
  }
  window.kpeWriteAddress()

  // Streamlit sends the address after Back as it does after a click. So that the server can tell them apart, the address
  // is marked, and Streamlit is made to send it again.
  window.addEventListener("popstate", event => {
    if (!event.isTrusted) return
    const address = new URL(location.href)
    address.searchParams.set("_back", Math.random().toString(36).slice(2))
    history.replaceState(history.state, "", address)
    window.dispatchEvent(new PopStateEvent("popstate"))
  })

  // Streamlit disables every widget while it has no connection, so a hidden button tells us. A modal dialog then keeps
  // clicks from components, which would otherwise show changes that nobody stores.
  const DRAFT = "kpe-draft"
  const probe = () => document.querySelector(".st-key-connection button")
  const firstSession = window.kpeSession
  let lostDialog

  function showDialog(message, draft, label, action) {
    const dialog = document.body.appendChild(document.createElement("dialog"))
    dialog.className = "kpe-notice"
    dialog.setAttribute("role", "alertdialog")
    dialog.setAttribute("aria-label", message)
    dialog.appendChild(document.createElement("p")).textContent = message
    if (draft) {
      const copy = dialog.appendChild(document.createElement("textarea"))
      copy.setAttribute("aria-label", "What you typed last")
      copy.readOnly = true
      copy.value = draft.text
    }
    const button = dialog.appendChild(document.createElement("button"))
    button.textContent = label
    button.onclick = () => action(dialog)
    dialog.oncancel = event => event.preventDefault()
    // After a while Streamlit opens a dialog of its own beneath this one, and makes all other elements inert.
    new MutationObserver(() => dialog.removeAttribute("inert")).observe(dialog, { attributeFilter: ["inert"] })
    dialog.showModal()
    return dialog
  }

  function setConnection(state) {
    document.documentElement.dataset.connection = state
    window.dispatchEvent(new CustomEvent("kpe-connection", { detail: state }))
  }

  function saveDraft() {
    if (!lastTyped?.isConnected || !lastTyped.value) return null
    const draft = { label: lastTyped.getAttribute("aria-label"), text: lastTyped.value }
    try {
      sessionStorage.setItem(DRAFT, JSON.stringify(draft))
    } catch {
      // It is too long for the browser's storage. The dialog still shows it.
    }
    return draft
  }

  function watchConnection() {
    const button = probe()
    if (!button) return
    const state = document.documentElement.dataset.connection
    if (button.disabled && state !== "lost") {
      const message = "The connection to the app is lost, so nothing can be saved. This page goes on when it is back."
      lostDialog ??= showDialog(message, saveDraft(), "Reload", () => location.reload())
      setConnection("lost")
    } else if (!button.disabled && state === "lost") {
      setConnection("checking")
      button.click()
    }
  }

  // Every run of the page calls this. A new session knows nothing of what is on the screen, so the page starts afresh.
  window.kpeAnswered = () => {
    if (window.kpeSession !== firstSession) {
      if (!lostDialog) saveDraft()
      location.reload()
    } else if (document.documentElement.dataset.connection === "checking") {
      lostDialog.close()
      lostDialog.remove()
      lostDialog = undefined
      sessionStorage.removeItem(DRAFT)
      setConnection("open")
      if (lastTyped?.isConnected && isTextArea(lastTyped)) send(lastTyped) // It may have been unsent.
    }
  }

  // After that reload, what was typed goes back into its box. A box that has just appeared can reset itself, so the
  // draft is kept until a later look finds it there. If none does, it is shown to be copied.
  function restoreDraft(draft, triesLeft) {
    const boxes = [...document.querySelectorAll("textarea, input[type=text]")]
    const box = boxes.find(box => draft.label && box.getAttribute("aria-label") === draft.label && !box.disabled)
    if (box?.value === draft.text) {
      if (!box.closest("[data-testid=stForm]")) send(box) // In a form, this would press its button.
      sessionStorage.removeItem(DRAFT)
    } else if (triesLeft) {
      if (box) typeInto(box, draft.text)
      // A server that has just started can take long over its first page, and that time does not count.
      const isDrawing = document.querySelector("[data-test-script-state=running]")
      setTimeout(restoreDraft, 250, draft, isDrawing ? triesLeft : triesLeft - 1)
    } else {
      showDialog("You typed this before the connection was lost.", draft, "Close", dialog => dialog.remove())
      sessionStorage.removeItem(DRAFT)
    }
  }

  // React notices a new value only if it goes through the browser's own setter.
  function typeInto(box, text) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set.call(box, text)
    box.dispatchEvent(new InputEvent("input", { bubbles: true }))
  }

  setConnection("open")
  new MutationObserver(watchConnection).observe(document.body, { subtree: true, attributeFilter: ["disabled"] })
  // Not at once: React runs this script while it mounts the page, and loses what is typed meanwhile.
  if (sessionStorage.getItem(DRAFT)) setTimeout(restoreDraft, 250, JSON.parse(sessionStorage.getItem(DRAFT)), 60)
})()
