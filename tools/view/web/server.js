// Asks the program, which answers with a stream of messages; see reply.hpp.

/** Why there is no answer, in the program's own words unless the connection is lost. */
class Refusal extends Error {
  constructor({message, is_validation: isValidation = false, is_lost: isLost = false}) {
    super(message);
    Object.assign(this, {isValidation, isLost});
  }
}

class ByteStream {
  constructor(body) {
    this.reader = body.getReader();
    this.unread = new Uint8Array();
  }

  async take(count) {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count;) {
      if (this.unread.length === 0) {
        const {value, done} = await this.reader.read();
        if (done) throw new TypeError('The answer broke off.');
        this.unread = value;
      }
      const piece = this.unread.subarray(0, count - filled);
      bytes.set(piece, filled);
      filled += piece.length;
      this.unread = this.unread.subarray(piece.length);
    }
    return bytes.buffer;
  }
}

class Message {
  constructor(json, payload) {
    [[this.kind, this.contents]] = Object.entries(JSON.parse(new TextDecoder().decode(json)));
    this.payload = payload;
  }

  floats([first, count]) { return new Float32Array(this.payload, 4 * first, count); }
  curve({layout, values}) { return new Curve(layout, this.floats(values)); }
}

/** Gives the message `result`. `onMessage` sees those before it. Aborting stops the work. */
async function ask(question, request = {}, {signal, onMessage = () => {}} = {}) {
  const body = JSON.stringify(request);
  const response = await fetch(question, {method: 'POST', body, signal});
  if (!response.ok) throw new Refusal({message: await response.text()});
  const stream = new ByteStream(response.body);
  for (;;) {
    const [jsonBytes, payloadBytes] = new Uint32Array(await stream.take(8));
    const message = new Message(await stream.take(jsonBytes), await stream.take(payloadBytes));
    signal?.throwIfAborted();
    if (message.kind === 'error') throw new Refusal(message.contents);
    if (message.kind === 'result') return message;
    onMessage(message);
  }
}

/** The program takes no empty list, so a cube without pixel axes leaves its lists out. */
const unlessEmpty = (list) => list.length > 0 ? list : undefined;
const isSameJson = (one, other) => JSON.stringify(one) === JSON.stringify(other);
