// Reading what packing.py wrote.

function inflated(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

const unpackJson = (base64) => inflated(base64).json();

async function unpack({ count, low, bytes }, Kind = Int32Array) {
  const planes = new Uint8Array(await inflated(bytes).arrayBuffer());
  const numbers = new Kind(count).fill(low);
  for (let start = 0, shift = 0; start < planes.length; start += count, shift += 8) {
    for (let i = 0; i < count; i++) numbers[i] += planes[start + i] << shift;
  }
  return numbers;
}

/** Return a function from an item to its nearest others, as [item, cosine] pairs. */
async function unpackNeighbours({ each, items, steps }) {
  const [others, changes] = await Promise.all([unpack(items), unpack(steps)]);
  return (item) => {
    const ranking = [];
    for (let rank = 0, thousandths = 0; rank < each && others[item * each + rank] >= 0; rank++) {
      thousandths += changes[(rank * others.length) / each + item];
      ranking.push([others[item * each + rank], thousandths / 1000]);
    }
    return ranking;
  };
}
