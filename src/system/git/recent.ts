/** Keeps the answers that were last used, for questions whose answer never changes. */
export class Recent<Answer> {
  readonly #capacity: number;
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** A failure is not kept. */
  get(key: string, find: () => Promise<Answer>): Promise<Answer> {
    const known = this.#answers.get(key);
    const answer = known ?? find();
    if (!known) answer.catch(() => this.#answers.delete(key));
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    const [oldest = key] = this.#answers.keys();
    if (this.#answers.size > this.#capacity) this.#answers.delete(oldest);
    return answer;
  }
}
